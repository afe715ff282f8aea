// All that is said of a place in the change, worst first, with the tree in which each line was counted.
import { isMereVerify } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { type Claim, claimBlocks, type Finding } from '../../protocol/claims.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import { describeEdit } from '../../protocol/mutants.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { count } from '../../support/text.ts';
import { findingItem, isWorthShowing } from '../evidence.ts';
import { present } from '../layout/compose.ts';
import type { Text, Tone, Toned } from '../layout/document.ts';
import { claimItem } from '../ledger.ts';
import { findingPoint } from '../verify/points.ts';

/** A place as it was named. With neither a line nor a test, it is the whole file. */
export interface Spot {
  path: string;
  tree: TreeId;
  line?: number;
  /** How many lines it takes, where that is more than one. `line` is the first. */
  span?: number;
  /** A test's name, which stands for its line. */
  test?: string;
}

export interface Remark {
  /** `good` once it is put right. */
  mark: Toned;
  text: Text;
  notes: string[];
}

export type Spotted = Remark & { spot?: Spot };

/** The project's file that a name means. */
export type FileNamed = (name: string) => string | undefined;

const WORST_FIRST: Tone[] = ['bad', 'warn', 'accent', 'dim', 'good'];
/** How a comment on a line begins. */
const COMMENT = /^(.+?):(\d+): /;
const MENTION = /([^\s:()'"`,;#]+)(?:(?::|#L|,? lines? )(\d+))?/g;

/** `measurement` is the latest, where it is still kept. */
export function remarksOf(run: Run, measurement: Measurement | undefined, fileNamed: FileNamed): Spotted[] {
  const tree = run.measured?.tree ?? run.tree;
  const survivors = measurement?.mutation?.mutants.filter(({ status }) => status === 'survived') ?? [];
  const isToldElse = (finding: Finding): boolean =>
    finding.code === 'not_checked' ||
    !isWorthShowing(run, finding) ||
    survivors.some(({ id }) => id === finding.subject);
  const isToldHere = (claim: Claim): boolean =>
    claimBlocks(claim) ||
    (claim.location !== undefined && !claim.mutant) ||
    (claim.kind === 'U' && COMMENT.test(claim.text));
  const located = run.claims.filter((claim) => !claim.twin && isToldHere(claim));
  const remarks: Spotted[] = [
    ...located.map((claim) => claimRemark(run, claim, fileNamed)),
    ...run.findings.filter((one) => !isToldElse(one)).map((one) => findingRemark(run, one, tree, fileNamed)),
    ...survivors.map(({ id, path, line, ...edit }): Spotted => {
      const gap = run.claims.find(({ mutant }) => mutant === id);
      return {
        mark: { text: 'mutant', tone: 'warn' },
        text: `Every test still passes if ${describeEdit(edit)}`,
        notes: gap ? claimItem(gap).notes : [],
        spot: { path, tree, line },
      };
    }),
    ...coverageRemarks(run, tree),
    ...focusRemarks(run, fileNamed),
  ];
  const rank = ({ mark }: Remark): number => (mark.text.endsWith('blocks') ? -1 : WORST_FIRST.indexOf(mark.tone));
  return remarks.toSorted((a, b) => rank(a) - rank(b));
}

/** The first file that an agent's words name. One with a line is preferred. */
function spotIn(words: string, tree: TreeId, fileNamed: FileNamed): Spot | undefined {
  // A path with spaces is known only where it is all that is said.
  const mentions = [/^(.*?)(?::(\d+).*)?$/s.exec(words) ?? [], ...words.matchAll(MENTION)];
  const spots = mentions.flatMap(([, name = '', line]) => {
    const path = fileNamed(name.replace(/^\.\/|\.$/g, ''));
    return path === undefined ? [] : { path, tree, line: Number(line) || undefined };
  });
  return spots.find(({ line }) => line) ?? spots[0];
}

export function spotOfTest(id: string, tree: TreeId, fileNamed: FileNamed): Spot | undefined {
  const [file = '', ...name] = id.split('::');
  const path = fileNamed(file);
  return path === undefined ? undefined : { path, tree, test: name.join('::') || undefined };
}

function treeSeenBy(stage: Run['stages'][number] | undefined): TreeId {
  return textOf(fieldsOf(stage?.result?.handoff.evidence).tree);
}

/** One that was made while a stage was at work is at a line of no tree that is kept. */
function spotOfComment(run: Run, { id, text }: Claim, fileNamed: FileNamed): Spot | undefined {
  const [, name = '', line] = COMMENT.exec(text) ?? [];
  const { at = '', stage } = run.said.find(({ claim }) => claim === id) ?? {};
  const tree = treeSeenBy(run.stages.findLast(({ startedAt }) => startedAt < at));
  const path = fileNamed(name);
  if (path === undefined) return undefined;
  return stage === undefined && tree ? { path, tree, line: Number(line) } : { path, tree: run.tree };
}

function claimRemark(run: Run, claim: Claim, fileNamed: FileNamed): Spotted {
  const { location = '', detail, fix, status } = claim;
  const { mark, text, notes } = claimItem(claim);
  // A later cycle may report it again, at the line that it has by then.
  const reporter = run.stages.findLast(({ name, result }) => {
    const reports = [result?.handoff.bugs_found, result?.handoff.issues].flatMap(listOf);
    return name === claim.stage && reports.some((one) => fieldsOf(one).description === claim.text);
  });
  const tree = treeSeenBy(reporter ?? run.stages[claim.raisedIn]);
  const named =
    claim.kind === 'U'
      ? spotOfComment(run, claim, fileNamed)
      : (spotOfTest(location, tree, fileNamed) ?? spotIn(location, tree, fileNamed));
  // Its place says where it is, and rework may have moved that since.
  const grounds = notes.filter((note) => !named || note !== location);
  const raiser = !grounds.some((note) => note.startsWith(`${claim.stage} `)) && `Raised by ${claim.stage}.`;
  return {
    mark: status === 'pass' && !claimBlocks(claim) && !claim.verified ? { ...mark, tone: 'dim' } : mark,
    text,
    notes: present([detail, status !== 'pass' && fix && `Fix: ${fix}`, grounds, raiser]),
    spot: named ?? spotOfTest(claim.tests[0] ?? '', run.measured?.tree ?? run.tree, fileNamed),
  };
}

function findingRemark(run: Run, finding: Finding, tree: TreeId, fileNamed: FileNamed): Spotted {
  const { code, subject, place, line = place?.line, files = [], blocking, resolved } = finding;
  const isGone = code === 'test_gone';
  const named = [subject, ...files]
    .map((one) => spotOfTest(one, isGone ? (run.given ?? run).base : tree, fileNamed))
    .find(Boolean);
  // Nobody has kept the line of what is resolved up to date, nor that of a mutant that was not tried again.
  const isCurrent = line !== undefined && !resolved && !isGone && code !== 'mutant_survived';
  const path = place?.path ?? named?.path;
  const { text, notes = [] } = findingItem(finding);
  const point = isMereVerify(run) && !resolved && findingPoint(finding);
  const open: Remark['mark'] = blocking ? { text: 'blocks', tone: 'bad' } : { text: 'finding', tone: 'warn' };
  return {
    mark: resolved ? { text: 'finding', tone: 'good' } : open,
    text: point ? point.title : text,
    notes: point ? present([point.message, point.advice]) : notes,
    spot: path !== undefined && (isCurrent || !named) ? { path, tree, line: isCurrent ? line : undefined } : named,
  };
}

function coverageRemarks({ measured }: Run, tree: TreeId): Spotted[] {
  const { uncovered = [], unseen = [] } = measured?.coverage ?? {};
  const each = (files: typeof uncovered, tone: Tone, words: string): Spotted[] =>
    files.flatMap(({ path, lines }) =>
      lines.map(({ start, end }) => ({
        mark: { text: 'coverage', tone },
        text: `${words} ${count(end - start + 1, 'changed line')}`,
        notes: [],
        spot: { path, tree, line: start, span: end - start + 1 },
      })),
    );
  return [...each(uncovered, 'warn', 'No test ran'), ...each(unseen, 'dim', 'Not seen to run:')];
}

function focusRemarks({ stages }: Run, fileNamed: FileNamed): Spotted[] {
  const stage = stages.findLast(({ result }) => result?.handoff.recommended_focus_for_reviewer !== undefined);
  const text = textOf(stage?.result?.handoff.recommended_focus_for_reviewer);
  if (stage === undefined || text === '') return [];
  const spot = spotIn(text, treeSeenBy(stage), fileNamed);
  return [{ mark: { text: 'look closely', tone: 'accent' }, text, notes: [`From the ${stage.name} stage.`], spot }];
}
