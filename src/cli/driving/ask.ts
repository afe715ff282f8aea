import { createInterface } from 'node:readline/promises';
import type { UserInput } from '../../chain/events.ts';
import { type Run, TREE_MOVED } from '../../chain/run.ts';
import { printable } from '../../support/text.ts';
import { rulesToOffer } from '../../views/next-commands.ts';

const YES = /^y(es)?$/i;

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !process.env.CI;
}

/** Ctrl-C and Ctrl-D mean no. */
export async function userAgrees(question: string): Promise<boolean> {
  return YES.test((await readLine(`${question} [y/N] `)) ?? '');
}

/** Undefined at Ctrl-C or Ctrl-D. */
async function readLine(prompt: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  try {
    return (await Promise.race([terminal.question(prompt).catch(() => undefined), closed]))?.trim();
  } finally {
    terminal.close();
  }
}

/** Puts a paused run's question to the user. Undefined leaves the run paused. `handoff` is the path to read at a gate. */
export async function askOnTheSpot(run: Run, handoff: string): Promise<UserInput | undefined> {
  const waitsFor =
    run.status === 'paused' && run.reason?.code !== TREE_MOVED ? run.stages.at(-1)?.progress.is : undefined;
  if (waitsFor !== 'asking' && waitsFor !== 'awaiting_approval') return undefined;
  process.stdout.write(`\n${printable(run.reason?.message ?? '')}\n`);

  if (waitsFor === 'awaiting_approval') {
    const said = await readLine(
      `Its handoff is ${handoff}\nType "yes" to go on, or what to change. Enter leaves the run paused.\n> `,
    );
    if (said === undefined || /^(n|no|)[.!]?$/i.test(said)) return undefined;
    return /^(y|yes|ok|approve)[.!]?$/i.test(said) ? { approve: true } : { answer: said };
  }
  const allow: string[] = [];
  for (const rule of rulesToOffer(run)) {
    const said = await readLine(`It may not run \`${printable(rule)}\`. Allow that for this run? [y/N] `);
    if (said === undefined) return undefined;
    if (YES.test(said)) allow.push(rule);
  }
  const answer = await readLine(
    `Your answer. Enter ${allow.length > 0 ? 'goes on without one' : 'leaves the run paused'}.\n> `,
  );
  if (answer === undefined) return undefined;
  return answer || allow.length > 0 ? { answer: answer || undefined, allow } : undefined;
}
