import { addHits, type Hits } from './hits.ts';

export function parseLcov(text: string): Hits {
  const hits: Hits = new Map();
  // What follows the last marker is a record that was cut short.
  for (const record of text.split(/^end_of_record$/m).slice(0, -1)) {
    const path = /^SF:(.+)$/m.exec(record)?.[1];
    if (path === undefined) continue;
    for (const [, line, count] of record.matchAll(/^DA:(\d+),([^,\s]+)/gm)) {
      addHits(hits, path, Number(line), Number(count));
    }
  }
  return hits;
}
