// The gate: when Claude is about to stop, what it changed is verified, and what blocks is handed back.
import { statSync } from 'node:fs';
import { backupOf } from '../../../chain/backup.ts';
import type { Run } from '../../../chain/run.ts';
import { type ChainStore, chainFolder, listChainIds } from '../../../chain/store.ts';
import { findProjectRoot } from '../../../config/project-root.ts';
import { repositoryOf, TreeBusy } from '../../../engine/locks.ts';
import { lockHolder } from '../../../processes/lock.ts';
import { stateFolderAbove } from '../../../project/git/location.ts';
import type { Repository } from '../../../project/git/repository.ts';
import { secretsOf } from '../../../project/secrets/detector.ts';
import { findingBlocks } from '../../../protocol/claims.ts';
import { readAcceptance, trailersIn } from '../../../protocol/given.ts';
import { unique } from '../../../support/collections.ts';
import { errorMessage, StoppedEarly, UserError } from '../../../support/errors.ts';
import { discard } from '../../../support/folders.ts';
import { duration } from '../../../support/text.ts';
import { untestedNotice } from '../../../views/evidence.ts';
import { stoppable } from '../../stoppable.ts';
import { type GatedTurn, Turns } from './turn.ts';
import { handedBack, unverifiedText, verdictText } from './wording.ts';

const MOST_ROUNDS = 3;
/** Under the hook's timeout in hooks.json, at which Claude Code would let the turn end as if it had passed. */
const DEADLINE_MS = 30 * 60_000;
/** Apart from the project's runs, so that none of these is ever the latest, or counted. */
const CHAINS = '.neuralrelay/gate';

export interface HookInput {
  session_id?: string;
  last_assistant_message?: string;
  background_tasks?: { type: string }[];
}

/** `systemMessage` is for the user, and `reason` for Claude. */
type StopAnswer = { systemMessage?: string } | { decision: 'block'; reason: string };

async function turnsIn(folder: string, input: HookInput): Promise<Turns> {
  // Claude Code makes its worktrees inside the project, whose config would lead back there.
  const root = findProjectRoot(folder);
  const inside = stateFolderAbove(root)?.treeRoot === stateFolderAbove(folder)?.treeRoot;
  const repository = await repositoryOf({ root: inside ? root : folder, handoffDir: CHAINS });
  return new Turns(repository.aside(), process.env.CLAUDE_PID ?? `session-${input.session_id}`);
}

export async function gateAtPrompt(folder: string, input: HookInput): Promise<void> {
  await (await turnsIn(folder, input)).begin();
}

/** For a turn that ends with no `Stop`: by Esc, or by an error of the API. */
export async function gateAtInterruption(folder: string): Promise<void> {
  const turns = await turnsIn(folder, {});
  const turn = turns.read();
  if (turn === undefined || turn.left) return;
  const now = await turns.repository.snapshot();
  turns.save({ ...(await turns.upTo(turn, now)), left: now });
}

export async function gateAtStop(folder: string, input: HookInput): Promise<StopAnswer> {
  const turns = await turnsIn(folder, input);
  const now = await turns.repository.snapshot();
  const settled: GatedTurn = { base: now, found: now, left: now, mark: '', rounds: 0, reasons: [] };
  try {
    const { answer, turn = settled } = await judge(turns, now, input);
    turns.save(turn);
    return answer;
  } catch (error) {
    // After Esc, the work is still to be verified.
    if (!(error instanceof StoppedEarly)) turns.save(settled);
    return { systemMessage: unverifiedText(errorMessage(error)) };
  }
}

/** `turn` is set while the work stays in question. */
async function judge(turns: Turns, now: string, input: HookInput): Promise<{ answer: StopAnswer; turn?: GatedTurn }> {
  const { repository } = turns;
  const before = turns.read();
  if (before === undefined) throw new UserError('It did not see the turn begin in this folder.');
  const said = trailersIn((input.last_assistant_message ?? '').replace(/^[-*> \t]*`?|`$/gm, ''));
  const reasons = unique([...before.reasons, ...said.filter(readAcceptance)]);
  const turn = { ...(await turns.upTo(before, now)), reasons };
  if (turn.base === now) return { answer: {} };
  const hasActed = now !== before.found || reasons.length > before.reasons.length;
  if (!hasActed && now === turn.told) return { answer: {}, turn: { ...turn, left: now } };

  const holder = lockHolder(repository.stateFolder);
  if (holder) throw new TreeBusy(holder);
  if (input.background_tasks?.some(({ type }) => type === 'subagent' || type === 'workflow')) {
    const systemMessage =
      'NeuralRelay has not verified this yet. It will when the agents in the background have ended.';
    return { answer: { systemMessage }, turn: { ...before, reasons, left: undefined } };
  }

  const run = await verified(repository, turn);
  const { mask } = await secretsOf(repository.root);
  const blocks = run.findings.some(findingBlocks);
  if (blocks && hasActed && turn.rounds < MOST_ROUNDS) {
    const reason = mask(handedBack(run, `${turn.rounds + 1} of ${MOST_ROUNDS}`));
    return { answer: { decision: 'block', reason }, turn: { ...turn, rounds: turn.rounds + 1, left: undefined } };
  }
  const lack = run.status === 'passed' ? untestedNotice(run) : (run.reason?.message ?? run.status);
  if (!blocks && lack) throw new UserError(mask(lack));
  // A user who interrupts and then only asks a question does not want edits. Claude's next ones are held to it.
  const isOwed = blocks && turn.rounds === 0;
  return {
    answer: { systemMessage: mask(verdictText(run, isOwed)) },
    turn: isOwed ? { ...turn, left: now, told: now } : undefined,
  };
}

async function verified(repository: Repository, { base, reasons }: GatedTurn): Promise<Run> {
  const { root } = repository;
  // Loaded only here, so that a turn with no change does not wait for the engine.
  const [{ verifyRequest }, { startRun }, { installedRunners }] = await Promise.all([
    import('../../verify-request.ts'),
    import('../../../engine/start.ts'),
    import('../../../runners/installed.ts'),
  ]);
  const request = verifyRequest({ cwd: root, baseTree: base, accept: reasons, mutants: false });
  request.plan.settings.handoffDir = CHAINS;
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const { result: run, stopped } = await stoppable((interrupt) =>
    startRun(
      { ...request, root },
      { runners: installedRunners(root), onEvent() {}, signal: AbortSignal.any([interrupt, deadline]) },
    ),
  );
  await discardRuns(repository, { root, handoffDir: CHAINS }, run.id);
  if (stopped) throw new StoppedEarly('It was interrupted.');
  if (deadline.aborted) throw new UserError(`The checks took over ${duration(DEADLINE_MS)}.`);
  return run;
}

/** This one, and those of hooks that were killed. */
async function discardRuns(repository: Repository, store: ChainStore, own: string): Promise<void> {
  for (const id of listChainIds(store)) {
    const folder = chainFolder(store, id);
    const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (id !== own && age < 2 * DEADLINE_MS) continue;
    await Promise.all([repository.forget(id), discard(folder), discard(backupOf(folder) ?? folder)]);
  }
}
