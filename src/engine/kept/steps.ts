// Puts the keeper around each step in which the project's files are at risk.
import { isDeepStrictEqual } from 'node:util';
import { currentStage } from '../../chain/queries.ts';
import type { SeenCall } from '../../pipeline/attribution.ts';
import { isCovered, toTreePath } from '../../project/git/paths.ts';
import { unseenAt } from '../../project/git/unseen.ts';
import { TooMuchToKeep } from '../../project/kept/limits.ts';
import type { ToolCall } from '../../protocol/conversation.ts';
import type { Stage } from '../../protocol/plan.ts';
import { EDIT_TOOLS, mayWrite, stageAt, toolName } from '../../protocol/roles.ts';
import { READ_TOOLS } from '../../runners/tool-calls.ts';
import { orUndefined } from '../../support/errors.ts';
import { checkLines } from '../authors/checks.ts';
import type { Engine } from '../engine.ts';

/** A shorter wait is not worth a word. */
const NOTICEABLE_MS = 1000;

export async function keptFromAgent(engine: Engine, send: () => Promise<void>): Promise<void> {
  const { run } = engine;
  if (onlyReads(stageAt(run.plan.stages, currentStage(run).position))) return send();
  if (!(await open(engine, 'agent'))) return;
  // The turn of a stage that is handed out lasts until its work is handed in.
  await send().finally(() => (isHandedOut(engine) ? undefined : review(engine)));
}

/** The base's checks are the user's own. Later ones run what agents wrote, unless in a copy. */
export async function keptFromChecks(engine: Engine, measure: () => Promise<void>): Promise<void> {
  const { run, keeper, repository } = engine;
  if (run.baseline === null || run.given) return measure();
  if (!(await open(engine, 'checks'))) return;
  const calls = checkLines(run.plan, repository.root).map((command) =>
    admitted({ id: command, tool: 'Bash', effect: 'any', summary: '', command }),
  );
  for (const call of calls) keeper.note(call);
  await measure().finally(() => {
    for (const call of calls) keeper.noteEnd(call.id, true);
    return review(engine);
  });
}

/** For a turn that an earlier process left open. Comes before the tree is observed, which forgets the calls. */
export async function reviewKept(engine: Engine): Promise<void> {
  if (isHandedOut(engine) && engine.run.unobserved?.length === 0) return;
  await review(engine);
  if (isHandedOut(engine)) await open(engine, 'agent');
}

/** Gives a call a turn of its own, so that what was saved or made a moment ago has a copy too. */
export async function keepBefore(engine: Engine, call: ToolCall): Promise<void> {
  if (call.effect !== 'edit' || isUnseen(engine, call.path ?? '')) {
    const renewing = engine.keeper.renew(engine.run.tree);
    if (await renewing.catch((error: unknown) => pauseFor(engine, error))) report(engine);
  }
  engine.keeper.note(admitted(call));
}

function admitted(call: ToolCall): SeenCall {
  return { ...call, startedAt: new Date().toISOString(), ran: true, watched: true };
}

function isUnseen({ repository, run }: Engine, path: string): boolean {
  const inTree = orUndefined(() => toTreePath(repository.prefix, path));
  return inTree === undefined || isCovered(inTree, unseenAt(repository, run.tree));
}

function isHandedOut({ run }: Engine): boolean {
  return run.stages.at(-1)?.progress.is === 'handed_out';
}

function onlyReads(stage: Stage): boolean {
  const isHarmless = (entry: string): boolean => [...READ_TOOLS, ...EDIT_TOOLS].includes(toolName(entry));
  return stage.runner !== 'external' && !mayWrite(stage) && stage.tools.every(isHarmless);
}

/** False where the step must not go ahead. */
async function open(engine: Engine, by: 'agent' | 'checks'): Promise<boolean> {
  const { run, keeper, signal } = engine;
  const detail = 'keeping a copy of the ignored files';
  const timer = setTimeout(() => engine.record({ type: 'phase_changed', phase: 'checking', detail }), NOTICEABLE_MS);
  await keeper
    .open(run.tree, { stage: run.stages.at(-1)?.name ?? 'the start', by })
    .catch((error: unknown) => signal.aborted || pauseFor(engine, error))
    .finally(() => clearTimeout(timer));
  return !signal.aborted;
}

function pauseFor(engine: Engine, error: unknown): false {
  if (!(error instanceof TooMuchToKeep)) throw error;
  const message = `${error.message}\nMove or delete what you can do without, then resume. A new run has other ways on, and names them.`;
  engine.pause({ code: 'too_much_to_keep', message });
  return false;
}

async function review(engine: Engine): Promise<void> {
  await engine.keeper.review(engine.run.tree, engine.run.unobserved ?? []);
  report(engine);
}

function report(engine: Engine): void {
  const losses = engine.keeper.losses();
  if (!isDeepStrictEqual(losses, engine.run.losses)) engine.record({ type: 'losses_changed', losses });
}
