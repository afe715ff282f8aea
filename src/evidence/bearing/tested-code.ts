// The code that a run's tests are meant to be about: the change, or where only tests were written, what they import.
import { posix } from 'node:path';
import { isDisposable, isInstalled } from '../../project/copy/ignored-files.ts';
import { isCode, kindOf } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import type { Marks } from '../../project/hunks.ts';
import { importedBy } from '../../project/modules/importers.ts';
import { treesAround } from '../../project/modules/sources.ts';
import { definitionsIn } from '../../project/syntax/definitions.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { gather } from '../../support/calls.ts';
import type { ChangedCode } from '../coverage/changed-lines.ts';
import { pointsIn, type Wanted } from '../coverage/points.ts';
import type { Watch } from '../coverage/reach.ts';
import { type Earlier, sourcePatches } from '../past/history.ts';
import { pathsOf, type ReadText } from '../sources/edits.ts';

export interface TestedFile extends ChangedCode {
  text: string;
  /** The functions that the points are in. */
  functions: string[];
  /** The constants and types that the change touches, and that have nothing to call. */
  values: string[];
}

const MOST_IMPORTS_FOLLOWED = 60;
const NOTHING_TO_RUN = /^\s*([)\]};,]*|(\/\/|\/?\*|#|--|import\b|package\b).*)$/;

/** There is no `watch` where the code has nothing to run. */
export async function readTestedCode(
  repository: Repository,
  tree: TreeId,
  base: Earlier,
  read: ReadText,
): Promise<{ files: TestedFile[]; watch?: Watch }> {
  const tests = pathsOf(base.edits.tests.filter(({ after }) => after !== null));
  const files =
    base.edits.source.length > 0
      ? await gather(await sourcePatches(repository, base, isCode), async ({ path, after, marks }) => [
          await testedFile(path, await read(after), wantedBy(marks)),
        ])
      : await importedFiles(repository, tree, tests, read);
  const points = files.flatMap((file) => file.points);
  if (points.length === 0) return { files };
  const built = (await repository.ignored(tree)).filter(
    (path) => !isInstalled(repository.root, path) && !isDisposable(path),
  );
  const written = base.edits.tests.flatMap(({ path, outlines: { before, after } }) => {
    const old = new Set(before.tests.map(({ title, meaning }) => `${title} ${meaning}`));
    const fresh = after.tests.filter(({ title, meaning }) => !old.has(`${title} ${meaning}`));
    return fresh.length > 0 ? [[path, fresh.map(({ title }) => title)] as const] : [];
  });
  return { files, watch: { points, built, written: Object.fromEntries(written) } };
}

/** What was only taken out of a function has no line left to run, so a call of the function stands for it. */
function wantedBy({ added, removed }: Marks): Wanted {
  const isFromInside = (texts: string[]): boolean => /^\s/.test(texts.find((text) => !NOTHING_TO_RUN.test(text)) ?? '');
  const gaps = [...removed].filter(([line, texts]) => !added.has(line) && isFromInside(texts));
  return { lines: [...added.keys()], calls: gaps.map(([line]) => line - 1) };
}

async function importedFiles(
  repository: Repository,
  tree: TreeId,
  tests: string[],
  read: ReadText,
): Promise<TestedFile[]> {
  if (tests.length === 0) return [];
  const { after } = await treesAround(repository, { from: tree, to: tree, changes: [] }, read);
  const code = after.filter(isCode);
  const reached = new Set(tests);
  const found: TestedFile[] = [];
  for (const path of reached) {
    if (found.length >= MOST_IMPORTS_FOLLOWED) break;
    const text = await after.read(path);
    const isBeside = (other: string): boolean =>
      posix.dirname(other) === posix.dirname(path) && kindOf(other) === 'source';
    // These languages have their own folder's files without importing them.
    const unnamed = /\.(go|rs)$/.test(path) ? code.filter(isBeside) : [];
    for (const other of [...unnamed, ...(await importedBy(path, code, after))]) reached.add(other);
    const isSource = kindOf(path) === 'source' && (!tests.includes(path) || path.endsWith('.rs'));
    if (isSource) found.push(await testedFile(path, text, { lines: [], calls: 'all' }));
  }
  return found;
}

async function testedFile(path: string, text: string, wanted: Wanted): Promise<TestedFile> {
  const parsed = await pointsIn(path, text, wanted);
  const points = parsed ?? [];
  const texts = text.split('\n');
  const lines = parsed
    ? [...new Set(points.flatMap((point) => point.lines))].toSorted((a, b) => a - b)
    : wanted.lines.filter((line) => !NOTHING_TO_RUN.test(texts[line - 1] ?? ''));
  const functions: string[] = [];
  const values: string[] = [];
  for (const { name, kind, depth, head, end } of await definitionsIn(path, text)) {
    const isInside = (line: number): boolean => head <= line && line <= end;
    if (points.some(({ line, inFunction }) => inFunction && isInside(line))) {
      if (kind !== 'type') functions.push(name);
    } else if (depth === 0 && kind !== 'function' && wanted.lines.some(isInside)) values.push(name);
  }
  return { path, text, lines, points, functions, values };
}
