/** The bytes that a stage's tools gave it of files and searches, and how many of them were not news. */
export interface Reading {
  bytes: number;
  inBrief: number;
  /** Read by an earlier stage, and not in the brief. */
  readEarlier: number;
}

export const NOTHING_READ: Reading = { bytes: 0, inBrief: 0, readEarlier: 0 };

export function addReadings(a: Reading, b: Reading): Reading {
  return { bytes: a.bytes + b.bytes, inBrief: a.inBrief + b.inBrief, readEarlier: a.readEarlier + b.readEarlier };
}
