import { type Chain, openChain } from '../chain/open.ts';
import { type ChainStore, listChainIds, matchChainId } from '../chain/store.ts';
import { readHandoffDir } from '../config/handoff-dir.ts';
import { findProjectRoot } from '../config/project-root.ts';
import { projectBehind } from '../project/worktrees/places.ts';
import { UserError } from '../support/errors.ts';
import { hint } from '../support/text.ts';
import { warn } from './output.ts';

/** The chains of the project that the current folder is in. In a run's worktree, that is the user's project. */
export async function currentStore(): Promise<ChainStore> {
  const root = projectBehind(process.cwd()) ?? findProjectRoot(process.cwd());
  return { root, handoffDir: await readHandoffDir(root) };
}

function noRuns(): UserError {
  return new UserError(`This project has no runs yet. Start one with \`${hint('start "your task"')}\`.`);
}

/** The chain with this id or prefix, else the latest that can be read; or one that is starting, failing that. */
export function chooseChain(store: ChainStore, wanted: string | undefined): Exclude<Chain, { kind: 'unreadable' }> {
  const ids = listChainIds(store);
  if (wanted !== undefined) {
    const chain = openChain(store, matchChainId(ids, wanted));
    if (chain.kind === 'unreadable') throw new UserError(chain.problem);
    return chain;
  }
  const passed: Chain[] = [];
  for (const id of ids.toReversed()) {
    const chain = openChain(store, id);
    if (chain.kind === 'run' || (chain.kind === 'empty' && chain.starting)) {
      passed.forEach(warnIfUnreadable);
      return chain;
    }
    passed.push(chain);
  }
  const problems = passed.flatMap((chain) => (chain.kind === 'unreadable' ? chain.problem : []));
  throw problems.length > 0 ? new UserError(['No run of this project can be read.', ...problems].join('\n')) : noRuns();
}

export function warnIfUnreadable(chain: Chain): void {
  if (chain.kind === 'unreadable') warn(`Skipped ${chain.id}: ${chain.problem}`);
}

/** The run that a command is to act on: the one with this id or prefix, else the latest, and never another instead. */
export function chooseOwnRun(store: ChainStore, wanted: string | undefined): string {
  const ids = listChainIds(store);
  const id = wanted === undefined ? ids.at(-1) : matchChainId(ids, wanted);
  if (id === undefined) throw noRuns();
  const refusal = whyNotActOn(openChain(store, id));
  if (refusal === undefined) return id;
  const other = wanted === undefined ? ids.at(-2) : undefined;
  throw new UserError(other ? `${refusal}\nIf you mean an earlier run, such as ${other}, give its id.` : refusal);
}

function whyNotActOn(chain: Chain): string | undefined {
  const onlyShown = `It can only be shown: \`${hint(`chain ${chain.id}`)}\`.`;
  switch (chain.kind) {
    case 'run':
      if (chain.run.selfReported) return `Chain ${chain.id} is from NeuralRelay 1.2, and has no journal. ${onlyShown}`;
      return chain.run.cleaned
        ? `Run ${chain.id} has finished, and its snapshots were cleaned. ${onlyShown}`
        : undefined;
    case 'empty':
      return emptyText(chain);
    case 'unreadable':
      return chain.problem;
  }
}

export function emptyText({ id, starting }: Extract<Chain, { kind: 'empty' }>): string {
  return starting
    ? `Run ${id} is starting, and has written nothing yet. Try again in a moment.`
    : `Run ${id} never began, and spent nothing. Its folder can be deleted.`;
}
