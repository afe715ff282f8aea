import type { Profiler } from 'node:inspector';
import { fileURLToPath } from 'node:url';
import { addHits, type Hits } from './hits.ts';

/** Reads one of V8's coverage dumps. `sourceOf` gives a file's text, or nothing for a file that is of no interest. */
export function parseV8(text: string, sourceOf: (path: string) => string | undefined): Hits {
  const hits: Hits = new Map();
  for (const { url, functions } of (JSON.parse(text) as { result: Profiler.ScriptCoverage[] }).result) {
    if (!url.startsWith('file:')) continue;
    const path = fileURLToPath(url);
    const source = sourceOf(path);
    const ranges = functions.flatMap((measured) => measured.ranges);
    if (source === undefined || !wasRunAsWritten(source, url, ranges[0])) continue;

    // Ranges nest, and the innermost counts.
    const counts = new Uint32Array(source.length);
    ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
    for (const { startOffset, endOffset, count } of ranges) counts.fill(count, startOffset, endOffset);

    let offset = 0;
    for (const [index, line] of source.split('\n').entries()) {
      // A line counts as run if its first word did: the `}` before an `else` belongs to the other branch.
      addHits(hits, path, index + 1, counts[offset + Math.max(0, line.search(/[^\s})\]]/))] ?? 0);
      offset += line.length + 1;
    }
  }
  return hits;
}

/** The offsets of a file that was compiled first say nothing of its lines. Node's stripping of types keeps them. */
function wasRunAsWritten(source: string, url: string, whole: Profiler.CoverageRange | undefined): boolean {
  const suffixes = ['', `\n\n//# sourceURL=${url}`, `\n\n//# sourceURL=${fileURLToPath(url)}`];
  return whole?.startOffset === 0 && suffixes.some((suffix) => whole.endOffset === source.length + suffix.length);
}
