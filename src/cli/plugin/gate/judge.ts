import { statSync } from 'node:fs';
import { backupOf } from '../../../chain/backup.ts';
import type { Run } from '../../../chain/run.ts';
import { chainFolder, listChainIds } from '../../../chain/store.ts';
import { TreeBusy } from '../../../engine/locks.ts';
import { startRun } from '../../../engine/start.ts';
import { lockHolder } from '../../../processes/lock.ts';
import type { Repository } from '../../../project/git/repository.ts';
import { secretsOf } from '../../../project/secrets/detector.ts';
import { findingBlocks } from '../../../protocol/claims.ts';
import { readAcceptance, trailersIn } from '../../../protocol/given.ts';
import { installedRunners } from '../../../runners/installed.ts';
import { unique } from '../../../support/collections.ts';
import { StoppedEarly, UserError } from '../../../support/errors.ts';
import { discard } from '../../../support/folders.ts';
import { duration } from '../../../support/text.ts';
import { untestedNotice } from '../../../views/evidence.ts';
import { stoppable } from '../../stoppable.ts';
import { verifyRequest } from '../../verify-request.ts';
import type { GatedTurn } from './turn.ts';
import { handedBack, verdictText, WAITING } from './wording.ts';

const MOST_ROUNDS = 3;
/** Under the hook's timeout in hooks.json, at which Claude Code would let the turn end as if it had passed. */
const DEADLINE_MS = 30 * 60_000;
/** Apart from the project's runs, so that none of these is ever the latest, or counted. */
const CHAINS = '.neuralrelay/gate';

export interface StopInput {
  last_assistant_message?: string;
  background_tasks?: { type: string }[];
}

/** `systemMessage` is for the user, and `reason` for Claude. */
export type StopAnswer = { systemMessage?: string } | { decision: 'block'; reason: string };

/** `before` is the turn when Claude last got the word. `kept` is set while the work stays in question. */
export async function judgeTurn(
  repository: Repository,
  before: GatedTurn,
  current: GatedTurn,
  input: StopInput,
): Promise<{ answer?: StopAnswer; kept?: GatedTurn }> {
  const now = current.found;
  const said = trailersIn((input.last_assistant_message ?? '').replace(/^[-*> \t]*`?|`$/gm, ''));
  const reasons = unique([...before.reasons, ...said.filter(readAcceptance)]);
  const turn = { ...current, reasons };
  const hasActed = now !== before.found || reasons.length > before.reasons.length;
  if (!hasActed && now === turn.told) return { kept: { ...turn, left: now } };

  const holder = lockHolder(repository.stateFolder);
  if (holder) throw new TreeBusy(holder);
  if (input.background_tasks?.some(({ type }) => type === 'subagent' || type === 'workflow'))
    return { answer: { systemMessage: WAITING }, kept: { ...before, reasons, left: undefined } };

  const run = await verified(repository, turn);
  const { mask } = await secretsOf(repository.root);
  const blocks = run.findings.some(findingBlocks);
  if (blocks && hasActed && turn.rounds < MOST_ROUNDS) {
    const reason = mask(handedBack(run, `${turn.rounds + 1} of ${MOST_ROUNDS}`));
    return { answer: { decision: 'block', reason }, kept: { ...turn, rounds: turn.rounds + 1, left: undefined } };
  }
  const lack = run.status === 'passed' ? untestedNotice(run) : (run.reason?.message ?? run.status);
  if (!blocks && lack) throw new UserError(mask(lack));
  // A user who interrupts and then only asks a question does not want edits. Claude's next ones are held to it.
  const isOwed = blocks && turn.rounds === 0;
  const answer = { systemMessage: mask(verdictText(run, isOwed)) };
  return isOwed ? { answer, kept: { ...turn, left: now, told: now } } : { answer };
}

async function verified(repository: Repository, { base, reasons }: GatedTurn): Promise<Run> {
  const { root } = repository;
  const request = verifyRequest({ cwd: root, baseTree: base, accept: reasons, mutants: false });
  request.plan.settings.handoffDir = CHAINS;
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const { result: run, stopped } = await stoppable((interrupt) => {
    const signal = AbortSignal.any([interrupt, deadline]);
    return startRun({ ...request, root }, { runners: installedRunners(root), onEvent() {}, signal });
  });
  await discardRuns(repository, run.id);
  if (stopped) throw new StoppedEarly('It was interrupted.');
  if (deadline.aborted) throw new UserError(`The checks took over ${duration(DEADLINE_MS)}.`);
  return run;
}

/** This one, and those of hooks that were killed. */
async function discardRuns(repository: Repository, own: string): Promise<void> {
  const store = { root: repository.root, handoffDir: CHAINS };
  for (const id of listChainIds(store)) {
    const folder = chainFolder(store, id);
    const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (id !== own && age < 2 * DEADLINE_MS) continue;
    await Promise.all([repository.forget(id), discard(folder), discard(backupOf(folder) ?? folder)]);
  }
}
