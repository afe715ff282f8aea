// A run's change, with all that is said of it at its lines.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changeOf, kindIn } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder } from '../../chain/store.ts';
import { asItStands } from '../../engine/as-it-stands.ts';
import { diffOf } from '../../engine/diff.ts';
import { repositoryOf } from '../../engine/locks.ts';
import { textReader } from '../../evidence/past/history.ts';
import { lineOfTest } from '../../evidence/places.ts';
import { mayBeIn } from '../../evidence/sources/declarations.ts';
import { findRenames } from '../../evidence/sources/edits.ts';
import { isObjectId, unlessGitFails } from '../../project/git/command.ts';
import type { Repository } from '../../project/git/repository.ts';
import { readPatch } from '../../project/hunks.ts';
import { linesRunBy, type Measurement, testId } from '../../protocol/evidence.ts';
import { changeType, type FileChange, type FileVersion, type TreeId } from '../../protocol/tree.ts';
import { unique } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import { controlsOf } from '../../views/actions.ts';
import { nextCommands } from '../../views/next-commands.ts';
import { accountOf } from '../../views/review/account.ts';
import { type FileNamed, remarksOf, type Spot, spotOfTest } from '../../views/review/marks.ts';
import { carrier, type DiffPlace } from '../../views/review/placing.ts';
import { slicesOf } from '../../views/review/slices.ts';
import type { ReviewAnswer, ReviewFile } from '../api.ts';
import { HttpError } from '../http-error.ts';
import type { FoundRun } from './source.ts';

/** Past these, a file's lines are sent only when they are asked for. */
const MOST_BYTES = { file: 500_000, all: 1_500_000 };
const MOST_TESTS_LINKED = 3;
const ALL_LINES = 100_000_000;

export interface ReviewQuery {
  /** A slice's key. */
  of?: string;
  /** Asks for this file alone, however large; with `whole`, for its unchanged lines too. */
  file?: string;
  whole?: string;
}

type Shown = FileChange & { from?: string };
type Carrier = ReturnType<typeof carrier>;

export async function reviewOf({ run: opened, store }: FoundRun, query: ReviewQuery): Promise<ReviewAnswer> {
  const run = await asItStands(opened, store);
  const standing = {
    facts: accountOf(run, Date.now()).facts,
    next: nextCommands(run, store.root),
    steering: controlsOf(run),
  };
  const slices = slicesOf(run);
  const slice = slices.find(({ key }) => key === query.of);
  if (query.of && !slice) throw new HttpError(404, 'not_found', 'No such stage or cycle of this run changed a file.');
  const changes = slice?.changes ?? changeOf(run);
  const read = run.selfReported ? null : await unlessGitFails(readReview(run, store, changes, query));
  if (read) return { ...read, ...standing, slices: slices.map(({ key, label }) => ({ key, label })), why_not: null };
  const diff = await diffOf(run, store);
  const marks = remarksOf(run, undefined, () => undefined).map(({ spot: _, ...remark }) => remark);
  return { ...standing, files: null, why_not: 'whyNot' in diff ? diff.whyNot : null, slices: [], marks, proofs: {} };
}

async function readReview(
  run: Run,
  store: ChainStore,
  changes: FileChange[],
  query: ReviewQuery,
): Promise<Pick<ReviewAnswer, 'files' | 'marks' | 'proofs'>> {
  const repository = await repositoryOf(store);
  const changed = await withRenames(changes, repository);
  const tree = run.measured?.tree ?? run.tree;
  const present = await listing(repository, tree);
  const fileNamed = namer([...changeOf(run), ...changes], present);
  const shownAs = (path: string): Shown => {
    const same = present.get(path) ?? null;
    return changed.find((one) => one.path === path || one.from === path) ?? { path, before: same, after: same };
  };
  const place = placer(repository, shownAs);
  // Not `readMeasurement`, which would write to a chain that lacks the file.
  const path = join(chainFolder(store, run.id), run.measured?.file ?? '');
  const measurement = orUndefined(() => JSON.parse(readFileSync(path, 'utf8')) as Measurement);

  const marks: ReviewAnswer['marks'] = [];
  for (const { spot, ...remark } of remarksOf(run, measurement, fileNamed))
    marks.push({ ...remark, place: spot && (await place(spot)) });
  const proofs: ReviewAnswer['proofs'] = {};
  const results = new Map(measurement?.tests.map((test) => [testId(test), test]));
  for (const { id, tests } of query.of ? [] : run.claims.filter((claim) => claim.tests.length > 0)) {
    const spots = tests.slice(0, MOST_TESTS_LINKED).flatMap((test) => spotOfTest(test, tree, fileNamed) ?? []);
    const ran = linesRunBy(tests.flatMap((test) => results.get(test) ?? []));
    const lines = await Promise.all(ran.map((line) => place({ ...line, tree })));
    proofs[id] = { tests: await Promise.all(spots.map(place)), ran: lines.filter(({ line }) => line) };
  }

  const named = [...marks.flatMap((mark) => mark.place ?? []), ...Object.values(proofs).flatMap(({ tests }) => tests)];
  const all = unique([...changed, ...(query.of ? [] : named)].map((one) => one.path)).map(shownAs);
  const wanted = all.filter((one) => query.file === undefined || one.path === query.file);
  return { files: await filesOf(run, repository, wanted, query), marks, proofs };
}

async function withRenames(changes: FileChange[], repository: Repository): Promise<Shown[]> {
  const renames = await findRenames(changes, textReader(repository));
  return changes.flatMap((change): Shown | [] => {
    const old = changes.find(({ path }) => renames.get(path) === change.path);
    if (renames.has(change.path)) return [];
    return old ? { ...change, before: old.before, from: old.path } : change;
  });
}

async function listing(repository: Repository, tree: TreeId): Promise<ReadonlyMap<string, FileVersion>> {
  return (isObjectId(tree) ? await unlessGitFails(repository.list(tree)) : null) ?? new Map();
}

/** An agent may give a path whole or only its end, and a test runner a class. Those count where one changed file fits. */
function namer(changes: FileChange[], present: ReadonlyMap<string, unknown>): FileNamed {
  const changed = unique(changes.map(({ path }) => path));
  return (name) => {
    if (present.has(name) || changed.includes(name)) return name;
    const fits = (path: string): boolean =>
      path.endsWith(`/${name}`) || name.endsWith(`/${path}`) || (/^\w+(\.\w+)+$/.test(name) && mayBeIn(name, path));
    const fitting = changed.filter(fits);
    return fitting.length === 1 ? fitting[0] : undefined;
  };
}

/** A line is followed from the version in which it was counted to the one that is shown, and never guessed. */
function placer(repository: Repository, shownAs: (path: string) => Shown): (spot: Spot) => Promise<DiffPlace> {
  const read = textReader(repository);
  const carriers = new Map<string, Promise<Carrier>>();
  const carry = (before: FileVersion, after: FileVersion): Promise<Carrier> => {
    const made = carriers.get(before.blob + after.blob) ?? carrierBetween(repository, before, after);
    carriers.set(before.blob + after.blob, made);
    return made;
  };
  return async ({ path: named, tree, test, span = 1, ...spot }) => {
    const { path, before, after } = shownAs(named);
    const version = (await listing(repository, tree)).get(named) ?? null;
    const was = test === undefined ? spot.line : lineOfTest(await read(version), test);
    if (was === undefined || version === null) return { path, was };
    for (const removed of [false, true]) {
      const side = removed ? before : after;
      const carried = side && (await carry(version, side));
      const line = carried?.(was);
      if (line && carried?.(was + span - 1) === line + span - 1) return { path, line, span, removed };
    }
    return { path, was };
  };
}

/** What a line of some version of a file is numbered in `tree`. Undefined where it has changed, or cannot be followed. */
export async function lineNow(
  repository: Repository,
  tree: TreeId,
  { path, blob = '', line }: { path: string; blob?: string; line: number },
): Promise<number | undefined> {
  const after = (await listing(repository, tree)).get(path);
  if (after === undefined || !isObjectId(blob)) return undefined;
  return (await unlessGitFails(carrierBetween(repository, { ...after, blob }, after)))?.(line);
}

async function carrierBetween(repository: Repository, before: FileVersion, after: FileVersion): Promise<Carrier> {
  if (before.blob === after.blob) return (line) => line;
  const [patch] = await repository.patch([{ path: '', before, after }], { context: 0 });
  return patch?.text ? carrier(readPatch(patch.text).lines) : () => undefined;
}

async function filesOf(run: Run, repository: Repository, shown: Shown[], query: ReviewQuery): Promise<ReviewFile[]> {
  const patches = await repository.patch(shown, { context: query.whole ? ALL_LINES : undefined });
  const [only] = shown;
  // Git has no patch for a file whose text is as it was.
  if (query.whole && only && patches[0]?.text === '' && !patches[0].binary) {
    const text = await textReader(repository)(only.after);
    if (text !== '' && !text.includes('\0')) patches[0].text = `@@ -1 +1 @@\n ${text.replace(/\n(?!$)/g, '\n ')}`;
  }
  let room = MOST_BYTES.all;
  return patches.map(({ text, ...patch }, index) => {
    const { from, ...change } = shown[index] as Shown;
    const type = from ? 'renamed' : change.before === change.after ? 'unchanged' : changeType(change);
    const isNoise = type === 'unchanged' || ['lockfile', 'generated'].includes(kindIn(run, patch.path));
    const isSent = query.file !== undefined || (!isNoise && text.length <= Math.min(room, MOST_BYTES.file));
    room -= isSent ? text.length : 0;
    const modes = unique([change.before?.mode, change.after?.mode].filter(Boolean));
    const mode = modes.length > 1 ? modes.join(' → ') : undefined;
    return { ...patch, type, from, blob: change.after?.blob, mode, text: isSent ? text : null };
  });
}
