import { join } from 'node:path';
import { onlyMeasures, workOf } from '../chain/queries.ts';
import { movedReason } from '../pipeline/moved-tree.ts';
import { checkoutStamp, conflictedFiles, dirtyFiles, movesSince } from '../project/git/checkout.ts';
import { isPresent } from '../project/paths.ts';
import type { Engine } from './engine.ts';

const POLL_MS = 250;
const MOST_WATCHED = 100;

/** Pauses a run whose working tree the user's git changes under it, whether an agent or a check is at work. */
export class TreeWatch {
  private readonly timer = setInterval(() => void this.look().catch(() => {}), POLL_MS);
  private looking: Promise<void> = Promise.resolve();
  /** Undefined until the first look of a run that is resumed. */
  private stamp: string | undefined;
  private work: { tree: string; files: string[] } | undefined;

  constructor(
    private readonly engine: Pick<Engine, 'run' | 'repository' | 'signal' | 'pause'>,
    isResumed: boolean,
  ) {
    if (!isResumed) this.stamp = this.stampNow();
  }

  /** Once this settles, the run's signal is aborted if the tree has moved. It costs nothing unless git has been at work. */
  look(): Promise<void> {
    const next = (): Promise<void> => this.lookNow();
    this.looking = this.looking.then(next, next);
    return this.looking;
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.looking.catch(() => {});
  }

  /** `git clean` leaves no mark but the files that it takes. */
  private stampNow(): string {
    const { run, repository } = this.engine;
    // The work grows only with a new snapshot.
    if (this.work?.tree !== run.tree) {
      const written = workOf(run).flatMap(({ path, after }) => (after ? join(repository.root, path) : []));
      this.work = { tree: run.tree, files: written.slice(0, MOST_WATCHED) };
    }
    return [checkoutStamp(repository), this.work.files.filter((file) => !isPresent(file)).length].join();
  }

  private async lookNow(): Promise<void> {
    const { run, repository, signal, pause } = this.engine;
    if (run.worktree || onlyMeasures(run) || signal.aborted) return;
    const stamp = this.stampNow();
    if (stamp === this.stamp) return;
    const wasHalted = this.stamp === undefined;
    this.stamp = stamp;
    if (run.treeApproved) return;
    const [conflicted, moves, changes] = await Promise.all([
      conflictedFiles(repository),
      movesSince(repository, run.lookedAt),
      repository.snapshot().then((tree) => repository.changes(run.tree, tree)),
    ]);
    const dirty = moves.length > 0 && changes.length > 0 ? await dirtyFiles(repository) : new Set<string>();
    // The later state, which knows of the calls that an agent began meanwhile.
    const reason = movedReason(this.engine.run, { conflicted, moves, changes, dirty, wasHalted });
    if (reason) pause(reason);
  }
}
