// Ways of choosing lines to show. Each gives excerpts, and the packer merges them, so that no line is shown twice.

import type { Marks } from '../../project/hunks.ts';
import type { Definition } from '../../project/syntax/definitions.ts';
import type { LineRange } from '../../protocol/evidence.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';

export interface Excerpt extends LineRange {
  file: SourceFile;
  /** Shown in full or not at all. */
  whole?: boolean;
  /** How many of its last lines are mere context. */
  spare?: number;
}

export interface MarkedFile {
  file: SourceFile;
  marks: Marks;
}

export interface Pointer extends LineRange {
  path: string;
}

const CONTEXT_LINES = 3;
const WINDOW_LINES = 6;
const PREAMBLE_LINES = 30;
const IMPORT = /^(import |from \S+ import |package |use |extern crate |(const|let|var) .*require\()/;
/** A longer function is first shown by its head, and a window around the lines that matter. */
const LONGEST_FUNCTION = 70;

function widened(file: SourceFile, { start, end }: LineRange, by: number): Excerpt {
  return { file, start: start - by, end: end + by, spare: by };
}

export function lineAt(file: SourceFile, line: number): Excerpt {
  return { file, start: line, end: line };
}

/** The smallest change first, so that one huge file does not push out all the others. */
export function hunks(changed: readonly MarkedFile[]): Excerpt[] {
  return changed
    .toSorted((a, b) => a.marks.added.size - b.marks.added.size)
    .flatMap(({ file, marks }) => marks.hunks.map((hunk) => widened(file, hunk, CONTEXT_LINES)));
}

export function byLength(a: LineRange, b: LineRange): number {
  return a.end - a.start - (b.end - b.start);
}

export function overlapping(definitions: readonly Definition[], { start, end }: LineRange): Definition[] {
  return definitions.filter((definition) => definition.start <= end && definition.end >= start);
}

/** The function that holds these lines, and the head of each class or suite around it. A window where there is none. */
export async function enclosing({ file, ...range }: Excerpt, longest = LONGEST_FUNCTION): Promise<Excerpt[]> {
  const around = overlapping(await file.definitions(), range);
  const fitting = around.filter(({ kind, start, end }) => kind !== 'type' && end - start < longest);
  // Suites hold many tests, so of nested blocks the innermost is the one meant.
  const bodies = fitting.filter(
    (outer) => outer.kind !== 'block' || !around.some((inner) => inner.kind === 'block' && inner.depth > outer.depth),
  );
  const heads = around.map(({ head }) => lineAt(file, head));
  if (bodies.length > 0) return [...bodies.map(({ start, end }) => ({ file, start, end, whole: true })), ...heads];
  return [widened(file, range, Math.min(WINDOW_LINES, Math.floor(longest / 4))), ...heads];
}

export async function enclosingHunks(changed: readonly MarkedFile[]): Promise<Excerpt[]> {
  return flatMapAsync(changed, ({ file, marks }) => flatMapAsync(marks.hunks, (hunk) => enclosing({ ...hunk, file })));
}

/** The rest of each function or test that these excerpts reach into, however long, the shortest first. */
export async function completed(excerpts: readonly Excerpt[]): Promise<Excerpt[]> {
  const bodies = await flatMapAsync(excerpts, async ({ file, start, end, spare = 0 }) => {
    const own = { start: start + spare, end: end - spare };
    const around = overlapping(await file.definitions(), own).filter(({ kind }) => kind !== 'type');
    const holders = around.filter((one) => one.start <= own.start && one.end >= own.end);
    const isSuite = (outer: Definition): boolean =>
      outer.kind === 'block' && around.some(({ kind, depth }) => kind === 'block' && depth > outer.depth);
    return around
      .filter((one) => !isSuite(one) && holders.every(({ depth }) => depth <= one.depth))
      .filter((one) => one.kind !== 'block' || one.end - one.start < LONGEST_FUNCTION)
      .map((one) => ({ file, start: one.start, end: one.end, whole: true }));
  });
  return bodies.toSorted(byLength);
}

export async function pointedAt(sources: Sources, pointers: readonly Pointer[]): Promise<Excerpt[]> {
  return flatMapAsync(pointers, async ({ path, start, end }) => {
    const file = await sources.open(path);
    return file ? [{ file, start: Math.floor(start), end: Math.ceil(end) }] : [];
  });
}

/** The functions at the `path:line` places that a text names. */
export async function namedIn(sources: Sources, texts: readonly string[]): Promise<Excerpt[]> {
  const places = texts.flatMap((text) => [
    ...text.matchAll(/(?<![\w./@-])([\w./@-]{1,300}\.\w{1,9})(?::|,? lines? )(\d+)(?:-(\d+))?/g),
  ]);
  return flatMapAsync(places, async ([, path = '', start, end]) => {
    const file = await sources.open(path.replace(/^\.\//, ''));
    const place = file && { file, start: Number(start), end: Number(end ?? start) };
    return place ? [place, ...(await enclosing(place))] : [];
  });
}

/** What comes before a file's first function, class or test: its imports and set-up, less any licence or introduction. */
export async function preamble(file: SourceFile): Promise<Excerpt[]> {
  const first = (await file.definitions()).find(({ kind }) => kind !== 'value');
  const lines = file.lines.slice(0, (first?.start ?? Number.POSITIVE_INFINITY) - 1);
  const firstImport = lines.findIndex((text) => IMPORT.test(text));
  const start = Math.max(0, firstImport) + 1;
  return lines.length > 0 ? [{ file, start, end: Math.min(lines.length, start + PREAMBLE_LINES - 1) }] : [];
}

/** The first line of each of a file's definitions, as a table of contents. */
export async function outline(file: SourceFile): Promise<Excerpt[]> {
  const shallow = (await file.definitions()).filter(({ depth, kind }) => depth <= 1 && kind !== 'value');
  return shallow.map(({ head }) => lineAt(file, head));
}
