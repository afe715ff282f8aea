/** The part of the local dashboard's key that lets its holder read runs, and not act on them. */
export function readingPart(key: string): string {
  return key.slice(0, 32);
}
