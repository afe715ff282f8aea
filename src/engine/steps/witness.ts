// Looks at the tree just before and just after each call that may write. So what changed between calls is known not to
// be the agent's, and is in a snapshot or a kept copy before an agent can write over it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SeenCall } from '../../pipeline/attribution.ts';
import { blobId } from '../../project/git/blobs.ts';
import { isPresent } from '../../project/paths.ts';
import type { Activity, ToolCall } from '../../protocol/conversation.ts';
import { orUndefined } from '../../support/errors.ts';
import { lookAtTree, type Written } from '../authors/look.ts';
import { hasOtherModes } from '../authors/modes.ts';
import { Pause } from '../context.ts';
import type { Engine } from '../engine.ts';
import { keepBefore } from '../kept/steps.ts';

/** For one message to an agent. */
export class Witness {
  /** The calls that were let run, and that no look has yet accounted for. */
  private readonly admitted = new Map<string, ToolCall>();
  /** Each file as an edit tool left it, since the last look. */
  private readonly written = new Map<string, Written>();
  /** The edits that `written` accounts for. */
  private readonly noted = new Set<string>();
  private turn: Promise<void> = Promise.resolve();

  constructor(private readonly engine: Engine) {}

  /** The call must wait for this. */
  beforeWrite(call: ToolCall): Promise<void> {
    return this.inTurn(async () => {
      // An edit can harm only its own file, and a look at one file costs the same in a tree of any size.
      if (call.effect !== 'edit' || !(await this.isAsLastSeen(call.path ?? ''))) await this.look();
      await keepBefore(this.engine, call);
      this.admitted.set(call.id, call);
    });
  }

  /** Puts it in the journal. */
  hear(activity: Activity): void {
    if (activity.type === 'tool_ended' && activity.cutOff) return this.engine.record(activity);
    const { keeper, run } = this.engine;
    const announced = (id: string): SeenCall | undefined => run.unobserved?.find((one) => one.id === id);
    if (activity.type === 'tool_ended') keeper.noteEnd(activity.id, activity.ran, announced(activity.id));
    this.engine.record(activity);
    const call = activity.type === 'tool_ended' && activity.ran ? this.admitted.get(activity.id) : undefined;
    if (call === undefined) return;
    const file = call.effect === 'edit' ? this.read(call.path ?? '') : undefined;
    const noting = this.inTurn(async () => {
      if (!this.admitted.has(call.id)) return;
      if (call.path === undefined || file === undefined) return this.look();
      this.written.set(call.path, file);
      this.noted.add(call.id);
    });
    // The next call, or `close`, gets the error.
    noting.catch(() => {});
  }

  /** The last look, once the agent has ended. */
  close(): Promise<void> {
    return this.inTurn(() => this.look({ isLast: true }));
  }

  /** Waits for any look that is under way, whatever comes of it. */
  settle(): Promise<void> {
    return this.turn.catch(() => {});
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(work);
    return this.turn;
  }

  private async look({ isLast = false } = {}): Promise<void> {
    const { admitted, noted, written, engine } = this;
    // Until the base is measured no agent may write, and its checks may be writing by-products.
    if (!engine.run.baseline) return;
    await engine.checkTree();
    // A tree that the user's git has moved is not taken as the run's.
    if (engine.signal.reason instanceof Pause) return;
    const all = engine.run.unobserved ?? [];
    const ended = all.filter(({ endedAt }) => endedAt !== undefined).map(({ id }) => id);
    const calls = all
      // A call that is announced and not yet admitted is waiting for its turn.
      .filter(({ id, endedAt }) => !noted.has(id) && (admitted.has(id) || endedAt !== undefined))
      .map((call): SeenCall => ({ ...call, command: admitted.get(call.id)?.command, watched: admitted.has(call.id) }));
    await lookAtTree(engine, { calls, written, settled: isLast ? undefined : ended });
    for (const id of ended) admitted.delete(id);
    noted.clear();
    written.clear();
  }

  private async isAsLastSeen(path: string): Promise<boolean> {
    const { repository, run } = this.engine;
    const seen = this.written.get(path) ?? (await repository.list(run.tree)).get(path);
    const isSame = seen ? seen.blob === this.read(path)?.blob : !isPresent(join(repository.root, path));
    return isSame && !hasOtherModes(this.engine, path);
  }

  private read(path: string): Written | undefined {
    const { repository, run } = this.engine;
    const bytes = orUndefined(() => readFileSync(join(repository.root, path)));
    return bytes && { bytes, blob: blobId(bytes, run.tree) };
  }
}
