// Where the watched points are in a script that V8 ran, which may have been compiled or bundled first.
import fs from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join, relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import {
  FlattenMap,
  generatedPositionFor,
  LEAST_UPPER_BOUND,
  type SectionedSourceMapInput,
} from '@jridgewell/trace-mapping';
import { groupBy } from '../../../support/collections.ts';
import type { Point, Watch } from '../../coverage/reach.ts';

// Held from here on, because tests replace such things with mocks.
const { readFileSync, statSync } = fs;

/** What Jest and Vitest put before a module, on its first line. Its source map knows nothing of that. */
const WRAPPER = /^(\(\{"Object\.<anonymous>":function\(.*?\)\{|'use strict';async \(.*?\)=>\{\{)/;

/** A script's text as it was run. */
export interface Compiled {
  lineLengths: number[];
  /** The length of what a runner put before it. */
  shift?: number;
  map?: SectionedSourceMapInput;
}

/** For each point, by its index, an offset in the script. `blind` where the script may hold points that cannot be found. */
export type Offsets = Map<number, number> | 'blind';

export class Scripts {
  private readonly byFile: Map<string, [number, Point][]>;

  constructor(
    private readonly root: string,
    private readonly watch: Watch,
  ) {
    this.byFile = groupBy([...watch.points.entries()], ([, { path }]) => join(root, path));
  }

  /** Its file, if it is a watched one or may have been built from one. */
  fileOf(url: string, mapUrl = ''): string | undefined {
    const file = pathOf(url);
    if (file === undefined || this.byFile.has(file)) return file;
    const path = relative(this.root, file).replaceAll(sep, '/');
    if (/^\.\.|(^|\/)node_modules\//.test(path)) return undefined;
    const isBuilt = /(^|\/)dist\//.test(path) || this.watch.built.some((start) => path.startsWith(start));
    return isBuilt || mapUrl.endsWith('.map') ? file : undefined;
  }

  offsetsIn(file: string, { lineLengths, shift = 0, map }: Compiled): Offsets {
    const starts = [0];
    for (const length of lineLengths) starts.push((starts.at(-1) ?? 0) + length + 1);
    const offsetOf = (line: number, column: number): number => (line === 1 ? shift : (starts[line - 1] ?? 0)) + column;
    const own = this.byFile.get(file);
    if (map === undefined) {
      // Node's stripping of types keeps every length.
      const written = asOnDisk(file).lineLengths.slice(0, -1);
      const isAsWritten = written.every((length, at) =>
        [length, length + (at === 0 ? shift : 0)].includes(lineLengths[at] ?? 0),
      );
      if (own === undefined || !isAsWritten) return 'blind';
      return new Map(own.map(([index, { line, column }]) => [index, offsetOf(line, column)]));
    }

    const traced = new FlattenMap(map, pathToFileURL(file).href);
    const { resolvedSources } = traced;
    const originals = own && resolvedSources.length === 1 ? [file] : resolvedSources.map(pathOf);
    if (own === undefined && originals.every((original) => original === file || original === undefined)) return 'blind';
    const offsets = new Map<number, number>();
    for (const [at, original = ''] of originals.entries()) {
      const points = this.byFile.get(original) ?? [];
      // A build from before the change would show old code at the new lines.
      if (points.length > 0 && statSync(original).mtimeMs > statSync(file).mtimeMs) return 'blind';
      for (const [index, { line, column }] of points) {
        const place = { source: resolvedSources[at] ?? '', line, column };
        const next = generatedPositionFor(traced, { ...place, bias: LEAST_UPPER_BOUND });
        const found = next.line === null ? generatedPositionFor(traced, place) : next;
        if (found.line !== null) offsets.set(index, offsetOf(found.line, found.column));
      }
    }
    return offsets;
  }
}

export function compiledFrom(file: string, source: string, mapUrl: string | undefined): Compiled {
  const shift = WRAPPER.exec(source)?.[0].length ?? Number(source.startsWith('\uFEFF'));
  const lineLengths = source.split('\n').map((line) => line.length);
  if (!mapUrl) return { lineLengths, shift };
  const map = mapUrl.startsWith('data:')
    ? Buffer.from(mapUrl.slice(mapUrl.indexOf(',') + 1), 'base64').toString()
    : readFileSync(new URL(mapUrl, pathToFileURL(file)), 'utf8');
  return { lineLengths, shift, map };
}

export function asOnDisk(file: string): Compiled {
  return compiledFrom(file, readFileSync(file, 'utf8').replace(/^\uFEFF/, ''), undefined);
}

/** The points that have run. Ranges nest, and the innermost counts. */
export function pointsRun(offsets: ReadonlyMap<number, number>, { functions }: Profiler.ScriptCoverage): number[] {
  const ranges = functions
    .flatMap((measured) => measured.ranges)
    .sort((a, b) => a.endOffset - a.startOffset - (b.endOffset - b.startOffset) || a.count - b.count);
  const hasRun = (offset: number): boolean =>
    Boolean(ranges.find(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)?.count);
  return [...offsets].flatMap(([index, offset]) => (hasRun(offset) ? [index] : []));
}

function pathOf(url: string): string | undefined {
  if (url.startsWith('file:///')) return fileURLToPath(url);
  return /^(\/|\w:[\\/])/.test(url) ? url.replace(/\?.*/, '') : undefined;
}
