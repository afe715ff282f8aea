import { setTimeout as sleep } from 'node:timers/promises';
import { restoreChain } from '../chain/backup.ts';
import { type Chain, openChain } from '../chain/open.ts';
import { isFinished, isMereVerify, onlyMeasures } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, hasNotBegun, listChainIds, listKnownIds, matchChainId } from '../chain/store.ts';
import { readHandoffDir } from '../config/handoff-dir.ts';
import { findProjectRoot } from '../config/project-root.ts';
import { projectBehind } from '../project/worktrees/places.ts';
import { UserError } from '../support/errors.ts';
import { hint, oneLine } from '../support/text.ts';
import { warn } from './output.ts';

const START_POLL_MS = 200;
const MOST_RIVALS = 20;
const MOST_OFFERED = 5;

/** The chains of the project that the current folder is in. In a run's worktree, that is the user's project. */
export async function currentStore(): Promise<ChainStore> {
  const root = projectBehind(process.cwd()) ?? findProjectRoot(process.cwd());
  return { root, handoffDir: await readHandoffDir(root) };
}

export function noRuns(): UserError {
  return new UserError(`This project has no runs yet. Start one with \`${hint('start "your task"')}\`.`);
}

/** The chain with this id or prefix, else the latest that can be read; or one that is starting, failing that. */
export function chooseChain(store: ChainStore, wanted: string | undefined): Exclude<Chain, { kind: 'unreadable' }> {
  if (wanted !== undefined) {
    const chain = meantChain(store, wanted);
    if (chain.kind === 'unreadable') throw new UserError(chain.problem);
    return chain;
  }
  const [ids, latest] = [listChainIds(store), listKnownIds(store).at(-1)];
  // Not put back unasked: it may have been deleted on purpose, or be committed on another branch.
  if (latest !== ids.at(-1))
    warn(`The folder of run ${latest} is gone, as after \`git clean\`. \`${hint(`status ${latest}`)}\` puts it back.`);
  const passed: Chain[] = [];
  const foremost = foremostChain(store, ids);
  for (const id of ids.slice(0, ids.indexOf(foremost?.id ?? '') + 1).toReversed()) {
    const chain = restored(store, id === foremost?.id ? foremost : openChain(store, id));
    if (chain.kind === 'run' || (chain.kind === 'empty' && chain.starting)) {
      passed.forEach(warnIfUnreadable);
      return chain;
    }
    passed.push(chain);
  }
  const problems = passed.flatMap((chain) => (chain.kind === 'unreadable' ? chain.problem : []));
  throw problems.length > 0 ? new UserError(['No run of this project can be read.', ...problems].join('\n')) : noRuns();
}

export async function untilBegun(store: ChainStore, wanted: string | undefined): Promise<void> {
  const ids = listKnownIds(store);
  const id = wanted === undefined ? ids.at(-1) : matchChainId(ids, wanted);
  const isStarting = (chain: Chain): boolean => chain.kind === 'empty' && chain.starting;
  while (id !== undefined && hasNotBegun(chainFolder(store, id)) && isStarting(openChain(store, id)))
    await sleep(START_POLL_MS);
}

function restored(store: ChainStore, chain: Chain): Chain {
  const { id } = chain;
  const restoration = restoreChain(chainFolder(store, id));
  if (restoration === undefined) return chain;
  const { backup, damaged } = restoration;
  warn(
    damaged === null
      ? `The journal of run ${id} was gone, and the run was put back from its backup, less its logs. To be rid of it for good, delete ${oneLine(backup)} too.`
      : `The journal of run ${id} was damaged, and was put back from its backup. The damaged one is ${oneLine(damaged)}.`,
  );
  return openChain(store, id);
}

export function warnIfUnreadable(chain: Chain): void {
  if (chain.kind === 'unreadable') warn(`Skipped ${chain.id}: ${chain.problem}`);
}

/** The chain that a command is to act on: the one with this id or prefix, else the latest, and never another instead. */
export function meantChain(store: ChainStore, wanted: string | undefined): Chain {
  const ids = listKnownIds(store);
  const chain = wanted === undefined ? latestWithAgents(store, ids) : openChain(store, matchChainId(ids, wanted));
  if (chain === undefined) throw noRuns();
  return restored(store, chain);
}

/** Else the latest of all. A `verify` in between has nothing to resume or undo, and must not hide the run that has. */
function latestWithAgents(store: ChainStore, ids: readonly string[]): Chain | undefined {
  let latest: Chain | undefined;
  for (const id of ids.toReversed()) {
    const chain = openChain(store, id);
    if (chain.kind !== 'run') return chain;
    if (!onlyMeasures(chain.run) && !(isMereVerify(chain.run) && isFinished(chain.run.status))) return chain;
    latest ??= chain;
  }
  return latest;
}

/** The latest run with agents if it is running or waits for the user, and else the latest of all. */
export function foremostChain(store: ChainStore, ids: readonly string[] = listKnownIds(store)): Chain | undefined {
  const [chain, latest] = [latestWithAgents(store, ids), ids.at(-1)];
  const isOpen = chain?.kind === 'run' && ['running', 'paused', 'interrupted'].includes(chain.run.status);
  return isOpen || latest === undefined || chain?.id === latest ? chain : openChain(store, latest);
}

/** The id of that chain, if it is a run that can be acted on. */
export function chooseOwnRun(store: ChainStore, wanted: string | undefined): string {
  const chain = meantChain(store, wanted);
  const refusal = whyNotActOn(chain);
  if (refusal === undefined) return chain.id;
  const other = wanted === undefined && listKnownIds(store).findLast((_, at, all) => all[at + 1] === chain.id);
  throw new UserError(other ? `${refusal}\nIf you mean an earlier run, such as ${other}, give its id.` : refusal);
}

/**
 * For a command that puts the user's words into a run. Where runs went on side by side, the latest need
 * not be the one that they have in mind.
 */
export function requireSoleRun(store: ChainStore, id: string, fits: (run: Run) => boolean): void {
  const runs = recentRuns(store);
  const since = runs.find((run) => run.id === id)?.startedAt ?? '';
  const wasBeside = (run: Run): boolean => run.status === 'running' || (since !== '' && run.updatedAt > since);
  const rivals = runs.filter((run) => run.id === id || (wasBeside(run) && fits(run)));
  if (rivals.length < 2) return;
  throw choiceAmong('Several runs have been at work. Give the id of the one that you mean:', rivals);
}

/** For a command with no id, which the latest run refuses. Does nothing where no other run `fits` either. */
export function offerOtherRuns(store: ChainStore, refusal: string, fits: (run: Run) => boolean): void {
  const others = recentRuns(store).filter(fits).slice(0, MOST_OFFERED);
  if (others.length > 0) throw choiceAmong(`${refusal}\nIf you mean an earlier run, give its id:`, others);
}

/** Newest first. */
function recentRuns(store: ChainStore): Run[] {
  const chains = listChainIds(store)
    .slice(-MOST_RIVALS)
    .map((id) => openChain(store, id));
  return chains.flatMap((chain) => (chain.kind === 'run' && !chain.run.selfReported ? chain.run : [])).toReversed();
}

function choiceAmong(heading: string, runs: readonly Run[]): UserError {
  return new UserError(
    [heading, ...runs.map((run) => `  ${run.id}  ${run.status}  ${oneLine(run.task, 60)}`)].join('\n'),
  );
}

function whyNotActOn(chain: Chain): string | undefined {
  if (chain.kind !== 'run') return chain.kind === 'empty' ? emptyText(chain) : chain.problem;
  const onlyShown = `It can only be shown: \`${hint(`chain ${chain.id}`)}\`.`;
  if (chain.run.selfReported) return `Chain ${chain.id} is from NeuralRelay 1.2, and has no journal. ${onlyShown}`;
  return chain.run.cleaned ? `Run ${chain.id} has finished, and its snapshots were cleaned. ${onlyShown}` : undefined;
}

export function emptyText({ id, starting }: Extract<Chain, { kind: 'empty' }>): string {
  return starting
    ? `Run ${id} is starting, and has written nothing yet. Try again in a moment.`
    : `Run ${id} never began, and spent nothing. Its folder can be deleted.`;
}
