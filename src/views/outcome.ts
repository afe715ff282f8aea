import { finalReview, isFinished, isMereVerify } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { ShownRun } from '../engine/as-it-stands.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { blockingBeside, type Claim, claimBlocks, type Finding, weightOf } from '../protocol/claims.ts';
import type { FindingCode } from '../protocol/evidence.ts';
import { DOUBT_WORDS } from '../protocol/strength.ts';
import { groupBy } from '../support/collections.ts';
import { count, listSome, oneLine } from '../support/text.ts';
import { pullRequestSection } from './chain/github.ts';
import { quickAdvice } from './estimates.ts';
import {
  changeItems,
  checkItems,
  denialItems,
  findingItem,
  isWorthKnowing,
  MARKS,
  notCheckedItems,
  outputBlocks,
  pageSection,
  unprovenNotice,
  untestedNotice,
} from './evidence.ts';
import { joinWords, localTime, reviewText, totalWords } from './figures.ts';
import { list, nextSection, paragraph, remark, section, someOf, toned } from './layout/compose.ts';
import type { Block, Document, Item } from './layout/document.ts';
import { screenOf } from './layout/screen.ts';
import { terminalText } from './layout/terminal.ts';
import { type ClaimStanding, claimTally, STANDING_TITLES, standingOf } from './ledger.ts';
import { lossesSection } from './losses.ts';
import { nextCommands } from './next-commands.ts';
import { plannedSections } from './planned.ts';
import { requestsSection } from './requests.ts';
import { leftOutItems, scopeSections } from './scope.ts';
import { runLimitText } from './spending-limit.ts';
import { endedUnproven, statusSpan } from './status-line.ts';
import { verifyScreen } from './verify/document.ts';
import { worktreeSection } from './worktree.ts';

/** `chain` has the rest, whole. */
const MOST_ITEMS = 8;
const LONGEST_TEXT = 220;

/** The last words of `start`, `quick`, `resume` and `stop`. */
export function outcomeText(run: ShownRun): string {
  if (isMereVerify(run)) return verifyScreen(run, screenOf(process.stdout), process.stdout.rows);
  const limit = run.status === 'running' && runLimitText(run.plan);
  const opening = outcomeOpening(run, Date.now(), limit ? [remark('dim', limit)] : []);
  return terminalText([...opening, ...outcomeSections(run)], screenOf(process.stdout));
}

/** For a screen: the headline, and what became of the user's own requests. */
export function outcomeOpening(run: Run, now: number, more?: Block[]): Document {
  return [...headline(run, now, more), ...requestsSection(run, LONGEST_TEXT)];
}

/** Status, cost and cause. */
export function headline(run: Run, now: number, more: Block[] = []): Document {
  // One from before a rework is not of the change as it is now.
  const isOutdated = !isFinished(run.status) && run.stages.at(-1)?.result !== finalReview(run);
  const review = isOutdated ? undefined : finalReview(run)?.review;
  const notice = untestedNotice(run) ?? (endedUnproven(run) && unprovenNotice(run));
  const facts = joinWords([
    review?.verdict && reviewText(review.verdict, review.score),
    run.status === 'passed' && run.stages.length > 0 && run.command !== 'plan' && 'no review in this pipeline',
    run.reworks.length > 0 && count(run.reworks.length, 'rework cycle'),
    ...totalWords(run, now),
  ]);
  const title = [`Run ${run.id}: `, statusSpan(run)];
  return section(title, [
    notice && remark('warn', notice),
    paragraph(oneLine(run.task, LONGEST_TEXT)),
    run.given && !run.task.includes(run.given.compared) && remark('dim', `Given ${run.given.compared}`),
    remark('dim', facts),
    cause(run),
    more,
  ]);
}

function cause({ undone, reason, worktree }: Run): Block[] {
  const lost = worktree ? 'Its branch was deleted. The work' : 'Its edits were taken back. The tree from before that';
  if (undone) return [paragraph(`${lost} is in the snapshot store, at ${undone.recoveryRef}.`)];
  // A plain stop says no more than the status does. One that the user may not expect, as at a quit, says why.
  if (reason === null || reason.message.endsWith(STOPPED.message)) return [];
  return [
    paragraph(reason.message, reason.resets_at ? ` It resets at ${localTime(reason.resets_at)}.` : ''),
    ...outputBlocks(reason.output),
  ];
}

export function outcomeSections(run: ShownRun): Document {
  const next = [...nextSection(nextCommands(run)), ...pageSection(run)];
  if (run.undone) return next;
  if (run.command === 'plan') return [...(isFinished(run.status) ? plannedSections(run) : []), ...next];
  const changes = changeItems(run);
  const finished = isFinished(run.status);
  const tally = finished && run.claims.length > 0 && `claims: ${claimTally(run.claims)}`;
  const unchanged = finished ? [paragraph('No file.')] : [];
  return [
    ...(finished ? scopeSections(run, MOST_ITEMS) : []),
    ...section('Changed', changes.length > 0 ? list(someOf(changes, 2 * MOST_ITEMS)) : unchanged),
    ...lossesSection(run.losses),
    ...section(finished ? 'Checks' : 'Checks, as last run', list([checkItems(run, MOST_ITEMS), tally])),
    ...brief('Blocking', blockingItems(run)),
    // Before the end, most claims are open only because their judge has yet to run.
    ...(finished ? looseEnds(run) : []),
    ...brief('Refused commands', denialItems(run)),
    ...worktreeSection(run),
    ...pullRequestSection(run),
    ...next,
  ];
}

function brief(title: string, items: Item[]): Document {
  return section(title, list(someOf(items, MOST_ITEMS)));
}

function blockingItems({ claims, findings, status }: Run): Item[] {
  // A request that nobody has yet judged is at the top, and has not failed.
  const isDue = ({ kind, status: standing }: Claim): boolean =>
    isFinished(status) || kind !== 'U' || standing !== 'open';
  const blocking = claims.filter(claimBlocks).filter(isDue);
  return [
    ...blocking.map((claim) => ({
      mark: MARKS.bad,
      text: `${claim.id} ${claimText(claim)}`,
      notes: [claim.location ?? '', listSome(claim.tests, 2)].map((note) => oneLine(note, LONGEST_TEXT)),
    })),
    ...blockingBeside(blocking, findings).map((finding) => findingItem(finding, LONGEST_TEXT)),
  ];
}

function looseEnds(run: Run): Document {
  const claims = (standing: ClaimStanding): Item[] =>
    run.claims
      .filter((claim) => standingOf(claim) === standing && !claimBlocks(claim) && !claim.twin && !claim.askedFor)
      // A request is at the top, with its standing.
      .filter(({ kind }) => kind !== 'U')
      .map((claim) => ({
        mark: toned('warn', claim.id),
        text: claimText(claim),
        notes: claim.doubt && [`${DOUBT_WORDS[claim.doubt]}.`],
      }));
  return [
    ...[...STANDING_TITLES].flatMap(([standing, title]) => brief(title, claims(standing))),
    ...brief('Worth knowing', [
      ...leftOutItems(run),
      ...noteItems(run.findings.filter(isWorthKnowing)),
      ...quickAdvice(run),
    ]),
    ...brief('Not checked', notCheckedItems(run)),
  ];
}

/** Of these there may be many. One line for them all leaves room for the rest. */
const IN_ONE_LINE: Partial<Record<FindingCode, string>> = {
  test_already_failing: 'tests were red before the run, and still are',
  test_passes_without_change:
    'new or edited tests also pass without the change, so they only guard what already worked',
};

function noteItems(notes: readonly Finding[]): Item[] {
  const alike = [...groupBy(notes, ({ code }) => IN_ONE_LINE[code] ?? '')].filter(
    ([words, group]) => words !== '' && group.length > 1,
  );
  const single = notes.filter((finding) => !alike.some(([, group]) => group.includes(finding)));
  return [
    ...single.map((finding) => findingItem(finding, LONGEST_TEXT)),
    ...alike.map(([words, group]) => ({ text: `${group.length} ${words}. The chain names them.` })),
  ];
}

function claimText(claim: Claim): string {
  const weight = weightOf(claim);
  return `${oneLine(claim.text, LONGEST_TEXT)}${weight && ` (${weight})`}`;
}
