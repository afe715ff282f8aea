import { resolve } from 'node:path';
import { decodeText, readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';

/** The text of a file that a flag names, where "-" is standard input. `origin` names it in messages. */
export async function readFileOrInput(
  file: string,
  cwd: string,
  options: { what: string; limitBytes: number },
): Promise<{ text: string; origin: string }> {
  if (file !== '-') return { text: readText(resolve(cwd, file), options), origin: oneLine(resolve(cwd, file)) };
  const origin = 'standard input';
  return { text: decodeText(await readInput(options.limitBytes), origin, options), origin };
}

/** Stops just past the limit, so that an endless stream ends too. */
async function readInput(limitBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limitBytes) break;
  }
  return Buffer.concat(chunks);
}
