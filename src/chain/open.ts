import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isObjectId } from '../project/git/command.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { fieldsOf, isRecord, textOf } from '../support/loose.ts';
import { oneLine } from '../support/text.ts';
import type { RunEvent } from './events.ts';
import { JOURNAL_FILE } from './layout.ts';
import { readLegacyChain } from './legacy.ts';
import { finalReview, runUsage, workOf } from './queries.ts';
import { RUN_STATUSES, type Run } from './run.ts';
import { type ChainStore, chainFolder, hasEvents, hasNotBegun, inspectRun, starterIsAlive } from './store.ts';

/** Left by `clean` in the folder of a run whose snapshots and measurements are gone. */
export const CLEANED_FILE = 'cleaned';

/** `cleaned` is set by `openChain`, since no journal tells of it. */
export type OpenedRun = Run & { cleaned?: boolean };

export type Chain =
  | { kind: 'run'; id: string; run: OpenedRun; events: RunEvent[] }
  /** No event has been written: the run is `starting`, or else it was killed before it began. */
  | { kind: 'empty'; id: string; starting: boolean }
  /** Damaged, or in a newer format. */
  | { kind: 'unreadable'; id: string; problem: string };

/** For a folder that does not yet name the process that made it. */
const LONGEST_START_MS = 10_000;

/** Whatever is in a chain's folder. Never throws, so that one chain cannot break a list of them. */
export function openChain(store: ChainStore, id: string): Chain {
  const folder = chainFolder(store, id);
  try {
    if (hasNotBegun(folder)) return emptyChain(id, folder);
    if (hasEvents(folder)) {
      const cleaned = existsSync(join(folder, CLEANED_FILE));
      const { run, events } = inspectRun(folder);
      return { kind: 'run', id, run: { ...vouchedFor(run), cleaned }, events };
    }
    const run = readLegacyChain(folder);
    if (isOfEngine(folder, run)) throw new UserError(`${join(folder, JOURNAL_FILE)} is empty or missing.`);
    return run ? { kind: 'run', id, run, events: [] } : emptyChain(id, folder);
  } catch (error) {
    const problem = error instanceof UserError ? error.message : `${folder} is damaged. ${errorMessage(error)}`;
    return { kind: 'unreadable', id, problem: oneLine(problem) };
  }
}

/** Version 1.2 wrote none of these, and no `evidence` with a tree into a handoff. */
function isOfEngine(folder: string, asLegacy: Run | undefined): boolean {
  const handoffs = asLegacy?.stages.map(({ result }) => result?.handoff) ?? [];
  return (
    ['briefs', 'evidence', CLEANED_FILE].some((name) => existsSync(join(folder, name))) ||
    handoffs.some((handoff) => isObjectId(textOf(fieldsOf(fieldsOf(handoff).evidence).tree)))
  );
}

function emptyChain(id: string, folder: string): Chain {
  const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return { kind: 'empty', id, starting: starterIsAlive(folder) ?? Date.now() - changedAt < LONGEST_START_MS };
}

/** Lines that each parse may still lack fields. Better to find that out here than half way through a view. */
function vouchedFor(run: Run): Run {
  const texts = [
    run.id,
    run.task,
    ...run.plan.stages.flatMap(({ name, model, handoff }) => [name, model, handoff.type]),
    ...run.stages.map(({ model }) => model),
    ...run.claims.map(({ text }) => text),
    ...run.findings.flatMap(({ code, subject, message }) => [code, subject, message]),
    ...(run.measured?.checks ?? []).map(({ check }) => check.run),
    ...workOf(run).map(({ path }) => path),
    ...(run.reason === null ? [] : [run.reason.message]),
  ];
  const whole =
    texts.every((text) => typeof text === 'string') &&
    RUN_STATUSES.includes(run.status) &&
    Number.isFinite(Date.parse(run.startedAt) + run.activeMs + runUsage(run).cost_usd) &&
    isRecord(finalReview(run)?.handoff ?? {});
  if (!whole) throw new Error('An event in its journal lacks a field.');
  return run;
}
