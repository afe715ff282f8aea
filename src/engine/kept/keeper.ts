// Keeps the files that no snapshot holds through a run: a copy before each turn, and a look at what is left after it.
import { rmdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { JOURNAL_FILE } from '../../chain/layout.ts';
import type { SeenCall } from '../../pipeline/attribution.ts';
import { lostFiles } from '../../pipeline/losses.ts';
import type { Repository } from '../../project/git/repository.ts';
import { displacedSince } from '../../project/kept/displaced.ts';
import { checkRoom, dropInventory, type Inventory, takeInventory } from '../../project/kept/inventory.ts';
import { isNearLimit, TooMuchToKeep } from '../../project/kept/limits.ts';
import { type KeptPlace, keptPlace } from '../../project/kept/places.ts';
import { type Scope, type Survey, survey, surveyLinked } from '../../project/kept/survey.ts';
import * as turns from '../../project/kept/turns.ts';
import type { Loss } from '../../protocol/kept.ts';
import type { Plan } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { succeeds, UserError } from '../../support/errors.ts';
import { asLosses, reviewTurn } from './review.ts';

/** The first copy gives way for this long to the base's checks and the first client, which are starting. */
const HEAD_START_MS = 3000;
/** What was running when the engine was killed is gone within this. */
export const OUTLIVES_MS = 2000;

interface Setting {
  /** The run's chain. */
  folder: string;
  plan: Plan;
  signal: AbortSignal;
  /** For a run in a worktree: the user's project. */
  origin?: Repository;
}

/** One call at a time. `open` and `renew` throw `TooMuchToKeep`. */
export class Keeper {
  private readonly place: KeptPlace;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private turn: turns.OpenTurn | undefined;
  /** What has been at work in that turn, by id. */
  private readonly calls = new Map<string, SeenCall>();
  private timer: NodeJS.Timeout | undefined;
  private ahead: Promise<unknown> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly setting: Setting,
  ) {
    const { folder, origin, signal } = setting;
    this.place = keptPlace(origin ?? repository, basename(folder), origin !== undefined);
    this.signal = AbortSignal.any([signal, this.closing.signal]);
    this.turn = turns.openTurnIn(this.place);
    if (this.turn === undefined) return;
    // The journal is touched for as long as its run lives.
    const endedAt = new Date(statSync(join(folder, JOURNAL_FILE)).mtimeMs + OUTLIVES_MS).toISOString();
    for (const call of turns.notedCalls<SeenCall>(this.place)) this.calls.set(call.id, { endedAt, ...call });
  }

  /** Throws a UserError where there is too much to keep. Else the copying goes on beside whatever only reads. */
  async admit(tree: TreeId): Promise<void> {
    try {
      const { place, signal } = this;
      if (isNearLimit(place.repository, await this.survey(tree, { signal, hasty: true })))
        checkRoom(place, (await this.survey(tree, { signal })).found);
    } catch (error) {
      if (error instanceof TooMuchToKeep) throw new UserError(`${error.message}\n${this.waysOn(error)}`);
      if (this.signal.aborted) return;
      throw error;
    }
    this.timer = setTimeout(() => {
      const taking = this.survey(tree, { signal: this.signal }).then((now) => this.take(now, this.signal));
      // `open` does it again, and gets the error then.
      this.ahead = taking.catch(() => {});
    }, HEAD_START_MS);
  }

  /** Returns once all that the turn could destroy has a copy. */
  async open(tree: TreeId, about: Pick<turns.OpenTurn, 'stage' | 'by'>): Promise<void> {
    clearTimeout(this.timer);
    await this.ahead;
    await this.review(tree);
    const inventory = await this.take(await this.survey(tree, { signal: this.signal }), this.signal);
    this.turn = turns.openTurn(this.place, { ...about, ...inventory });
  }

  /** As `review` and then `open`, but a turn in which nothing has changed goes on. Returns whether anything had. */
  async renew(tree: TreeId): Promise<boolean> {
    const { turn, place } = this;
    if (turn === undefined) return false;
    const now = await this.survey(tree);
    // First, so that what is kept stays so if the rest cannot be.
    checkRoom(place, now.found);
    const displaced = await displacedSince(place.repository.treeRoot, turn, now.found);
    if (displaced.length > 0) {
      await reviewTurn(place, turn, displaced, { calls: [...this.calls.values()], repository: this.repository, tree });
      turns.endTurn(place);
      this.turn = undefined;
      this.turn = turns.openTurn(place, { stage: turn.stage, by: turn.by, ...(await this.take(now)) });
    }
    for (const [id, { endedAt }] of this.calls) if (endedAt) this.calls.delete(id);
    return displaced.length > 0;
  }

  /** To be told before a call runs. */
  note(call: SeenCall): void {
    if (this.turn === undefined) return;
    this.calls.set(call.id, call);
    turns.noteCalls(this.place, [...this.calls.values()]);
  }

  /** Inside its sandbox, a client may run a call without asking. It is then known only as `announced`. */
  noteEnd(id: string, ran: boolean, announced?: SeenCall): void {
    const call = this.calls.get(id) ?? announced;
    if (call && call.effect !== 'none') this.note({ ...call, ran, endedAt: new Date().toISOString() });
  }

  /** Closes the open turn, if there is one. `others` are calls that it may not have been told of. */
  async review(tree: TreeId, others: readonly SeenCall[] = []): Promise<void> {
    const { turn, place, repository } = this;
    if (turn === undefined) return;
    const calls = [...this.calls.values(), ...others.filter(({ id }) => !this.calls.has(id))];
    const displaced = await displacedSince(place.repository.treeRoot, turn, (await this.survey(tree)).found);
    await reviewTurn(place, turn, displaced, { calls, repository, tree });
    turns.endTurn(place);
    this.turn = undefined;
    this.calls.clear();
  }

  losses(): Loss[] {
    return asLosses(this.place, lostFiles(turns.closedTurns(this.place)));
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.closing.abort();
    await this.ahead;
    // No other run has a use for a worktree's copies.
    if (this.setting.origin && !turns.hasOpenTurn(this.place)) dropInventory(this.place.store, []);
    // The system refuses where it is not empty.
    succeeds(() => rmdirSync(this.place.folder));
  }

  private take(now: Survey, signal?: AbortSignal): Promise<Inventory> {
    const inUse = this.setting.origin ? [] : turns.openTurns(this.repository);
    return takeInventory(this.place, now, { inUse, signal });
  }

  private survey(tree: TreeId, how: Omit<Scope, 'rules'> = {}): Promise<Survey> {
    const { origin, plan } = this.setting;
    const scope = { rules: plan.settings.files, ...how };
    return origin ? surveyLinked(origin, this.repository, tree, scope) : survey(this.repository, tree, scope);
  }

  private waysOn({ largest }: TooMuchToKeep): string {
    const elsewhere = this.setting.origin
      ? 'The worktree has a link to them. Do without that.'
      : 'With --worktree the agents work away from them.';
    return [
      `${elsewhere} Or name what you can make again, and it is not kept. In neuralrelay.yaml:`,
      '  settings:',
      '    files:',
      `      generated: [${JSON.stringify(largest)}]`,
    ].join('\n');
  }
}
