/** How often each line ran, by file and then by line. A line that cannot run, such as a comment, is absent. */
export type Hits = Map<string, Map<number, number>>;

export function addHits(hits: Hits, path: string, line: number, count: number): void {
  if (!Number.isInteger(line) || line < 1 || Number.isNaN(count)) return;
  const lines = hits.get(path) ?? new Map<number, number>();
  hits.set(path, lines.set(line, (lines.get(line) ?? 0) + Math.max(0, count)));
}
