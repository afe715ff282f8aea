import { addHits, type Hits } from './hits.ts';

const BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.(\d+) (\d+) (\d+)\r?$/gm;
const LONGEST_BLOCK = 100_000;

/** Files are named by import path. A line that two blocks share counts as run if either ran. */
export function parseGoProfile(text: string): Hits {
  const hits: Hits = new Map();
  for (const [, path = '', start, end, endColumn, statements, count] of text.matchAll(BLOCK)) {
    const last = Number(end) - (endColumn === '1' ? 1 : 0);
    if (statements === '0' || last - Number(start) > LONGEST_BLOCK) continue;
    for (let line = Number(start); line <= last; line += 1) addHits(hits, path, line, Number(count));
  }
  return hits;
}
