// The gate: when Claude is about to stop, what it changed is verified, and what blocks is handed back. These run at
// every turn, so they load nothing more until there is a change to judge.
import { json } from 'node:stream/consumers';
import { findProjectRoot } from '../../../config/project-root.ts';
import { stateFolderAbove } from '../../../project/git/location.ts';
import { openRepository } from '../../../project/git/repository.ts';
import { errorMessage, StoppedEarly, UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';
import type { StopAnswer, StopInput } from './judge.ts';
import { type GatedTurn, Turns } from './turn.ts';

interface HookInput extends StopInput {
  session_id?: string;
  prompt?: string;
}

const GATE_JOBS: Record<string, (input: HookInput) => Promise<StopAnswer | void>> = {
  'gate-prompt': gateAtPrompt,
  'gate-interrupted': atInterruption,
  'gate-stop': (input) => atStop(input).catch(unverified),
};

export async function gateHook(job: string): Promise<void> {
  const answer = await GATE_JOBS[job]?.((await json(process.stdin)) as HookInput);
  if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
}

async function openTurns({ session_id }: HookInput): Promise<Turns> {
  // Where plugin/launch.mjs found the gate on.
  const folder = process.env.NEURALRELAY_GATED ?? '';
  // Claude Code makes its worktrees inside the project, whose config would lead back there.
  const root = findProjectRoot(folder);
  const inside = stateFolderAbove(root)?.treeRoot === stateFolderAbove(folder)?.treeRoot;
  const repository = await openRepository(inside ? root : folder, { exclude: [] });
  return new Turns(repository.aside(), process.env.CLAUDE_PID ?? `session-${session_id}`);
}

export async function gateAtPrompt(input: HookInput): Promise<void> {
  // Our own commands are no turn of Claude's.
  if (/^\s*\/neuralrelay\b/.test(input.prompt ?? '')) return;
  // What fails here fails again when the turn ends, and is reported then.
  await openTurns(input)
    .then((turns) => turns.begin())
    .catch(() => {});
}

/** For a turn that ends with no `Stop`: by Esc, or by an error of the API. */
async function atInterruption(input: HookInput): Promise<void> {
  const turns = await openTurns(input);
  const turn = turns.read();
  if (turn === undefined || turn.left) return;
  const now = await turns.repository.snapshot();
  turns.save({ ...(await turns.upTo(turn, now)), left: now });
}

async function atStop(input: HookInput): Promise<StopAnswer> {
  const turns = await openTurns(input);
  const [before, now] = [turns.read(), await turns.repository.snapshot()];
  const settled: GatedTurn = { base: now, found: now, left: now, mark: '', rounds: 0, reasons: [] };
  try {
    if (before === undefined) throw new UserError('It did not see the turn begin in this folder.');
    const turn = await turns.upTo(before, now);
    const { answer = {}, kept = settled } =
      turn.base === now ? {} : await (await import('./judge.ts')).judgeTurn(turns.repository, before, turn, input);
    turns.save(kept);
    return answer;
  } catch (error) {
    // After Esc, the work is still to be verified.
    if (!(error instanceof StoppedEarly)) turns.save(settled);
    throw error;
  }
}

function unverified(error: unknown): StopAnswer {
  const why = oneLine(errorMessage(error), 600);
  const advice = '/neuralrelay verify checks all your changes.';
  return { systemMessage: `NeuralRelay did NOT verify this turn. ${why}\n${advice}` };
}
