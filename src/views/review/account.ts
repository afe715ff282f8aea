// A run as its page tells it: the sections that the terminal and Markdown draw, in the order of a review.
import { isFinished, isMereVerify } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { ShownRun } from '../../engine/as-it-stands.ts';
import { type Claim, claimBlocks } from '../../protocol/claims.ts';
import { pullRequestSection } from '../chain/github.ts';
import { chainDocument } from '../chain/run-chain.ts';
import { MARKS } from '../evidence.ts';
import { list, paragraph, section, toned } from '../layout/compose.ts';
import { type Block, type Document, type Item, plainText } from '../layout/document.ts';
import { claimItem, ledgerSections, STANDING_TITLES, standingOf } from '../ledger.ts';
import { stagesSection } from '../status.ts';
import { phaseText } from '../status-line.ts';
import { ROOM_OF_A_PAGE, verifyDocument } from '../verify/document.ts';
import { worktreeSection } from '../worktree.ts';

export interface Account {
  /** Its cost, and why it is where it is. */
  opening: Block[];
  /** What is proven and what is not, and all else that the reader must weigh. */
  judgement: Document;
  /** What changed, and what was checked. */
  facts: Document;
  /** How it went, stage by stage. */
  record: Document;
}

const FACTS = new Set(['Changed', 'Checks', 'Checks, as last run', 'Not checked', 'Left out of scope']);
const RECORD = /^(Task|Stages|Findings|Resolved findings|Re-discovery|Rework \d+|.* \(\d+ of \d+(, rework \d+)?\))$/;

/** Sections are sorted and never picked, so one that the terminal gains is on the page too, and near its top. */
export function accountOf(run: ShownRun, now: number): Account {
  const verified = isMereVerify(run) ? verifyDocument(run, ROOM_OF_A_PAGE) : undefined;
  // The page's heading has the task.
  const [head] = verified ?? chainDocument({ ...run, task: '' }, now);
  const doing = run.status === 'running' ? [paragraph(toned('accent', 'Now: '), phaseText(run, now, 200))] : [];
  const opening = [...(head?.blocks ?? []), ...doing].filter((one) => one.kind !== 'text' || plainText(one.text));
  const [, ...chain] = chainDocument(run, now, { verbose: true });
  if (run.selfReported) return { opening, judgement: chain, facts: [], record: [] };

  const own = verified?.slice(1) ?? ledgerSections(run.claims, claimLists);
  const titleOf = ({ title = '' }: Document[number]): string => plainText(title);
  const all = [...own, ...chain.filter((one) => !own.some((other) => titleOf(other) === titleOf(one)))];
  const some = (isMeant: (title: string) => boolean): Document => all.filter((one) => isMeant(titleOf(one)));
  const progress = isFinished(run.status) ? [] : stagesSection(run, now);
  const has = (title: string): boolean => all.some((one) => titleOf(one) === title);
  const isAllChecked = isFinished(run.status) && has('Checks') && !has('Not checked');
  return {
    opening,
    judgement: [
      ...section('Questions', list(questionsOf(run))),
      ...progress,
      ...some((title) => !FACTS.has(title) && !RECORD.test(title) && title !== 'Next'),
    ],
    facts: [
      ...worktreeSection(run),
      ...[...FACTS].flatMap((fact) => some((title) => title === fact)),
      ...section('Not checked', [isAllChecked && paragraph('No check is known to have been skipped or cut short.')]),
      ...pullRequestSection(run),
    ],
    record: some((title) => RECORD.test(title) && (title !== 'Stages' || progress.length === 0)),
  };
}

function questionsOf({ stages, reason }: Run): Item[] {
  const progress = stages.at(-1)?.progress;
  const unsaid = progress?.is === 'asking' ? progress.questions.filter((one) => !reason?.message.includes(one)) : [];
  return unsaid.map((text) => ({ mark: MARKS.accent, text }));
}

function claimLists(claims: readonly Claim[]): Block[] {
  const groupOf = (claim: Claim): string | undefined =>
    claimBlocks(claim) ? 'Blocking' : STANDING_TITLES.get(standingOf(claim));
  return [...new Set(claims.map(groupOf))].flatMap((label) =>
    list(claims.filter((claim) => groupOf(claim) === label).map(claimItem), label),
  );
}
