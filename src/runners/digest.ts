import { createHash } from 'node:crypto';

/** Times, durations and addresses differ between two runs of a command that came to the same thing. */
const INCIDENTAL = /\d+\.\d+|\d+\s?(ms|s)\b|\d\d:\d\d:\d\d|0x[\da-f]+/g;

/** The same for the same tool call with the same result. */
export function digestOf(call: readonly unknown[], result: unknown): string {
  const output = (JSON.stringify(result) ?? '').replace(INCIDENTAL, '#');
  return createHash('sha256')
    .update(JSON.stringify([...call, output]))
    .digest('hex')
    .slice(0, 12);
}
