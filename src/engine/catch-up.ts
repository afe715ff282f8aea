import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../chain/events.ts';
import { JOURNAL_FILE, transcriptFile } from '../chain/layout.ts';
import { currentStage } from '../chain/queries.ts';
import type { StageRun } from '../chain/run.ts';
import { appendEvent, loadRun } from '../chain/store.ts';
import { type Activity, INTERRUPTED, type Reply } from '../protocol/conversation.ts';
import { stageAt } from '../protocol/roles.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import { policyFor } from './policy.ts';

/** A record, so that the compiler sees to it that none is left out. */
const ACTIVITIES: Record<Activity['type'], true> = {
  phase_changed: true,
  tool_started: true,
  tool_ended: true,
  tool_denied: true,
  tokens_billed: true,
  submission_seen: true,
};

/**
 * Journals what a run missed if it was cut off while an agent worked. The agent outlives the engine for a moment, in
 * which it may edit a file, submit, and report its cost. Returns when the run was last known to be going.
 */
export function catchUp({ folder, repository }: RunContext, runners: EngineOptions['runners']): string {
  const touchedAt = statSync(join(folder, JOURNAL_FILE)).mtime.toISOString();
  const { run, events } = loadRun(folder);
  const stage = run.stages.at(-1);
  if (stage?.progress.is !== 'working') return touchedAt;
  const planned = stageAt(run.plan.stages, stage.position);
  const recalled = runners[planned.runner].recall?.({
    root: repository.root,
    policy: policyFor(run.plan, planned, repository.root),
    transcriptFile: join(folder, transcriptFile(stage, stage.messages)),
  });
  if (recalled === undefined) return touchedAt;

  // At the client's own times, which tell what a command changed from what the user did.
  let caught = run;
  let time = events.findLast((event) => event.type !== 'run_halted')?.at ?? run.updatedAt;
  for (const { at = time, ...activity } of recalled.activities.slice(activitiesHeard(events))) {
    time = later(time, at);
    caught = appendEvent(folder, activity, time);
  }
  const lastAliveAt = later(time, touchedAt);
  const { reported } = recalled;
  if (reported)
    appendEvent(folder, { type: 'reply_received', reply: replySoFar(currentStage(caught)), reported }, lastAliveAt);
  return lastAliveAt;
}

function replySoFar({ progress }: StageRun): Reply {
  const taken = progress.is === 'working' ? progress.seen : undefined;
  return taken ? { kind: 'submission', submission: taken.submission } : { kind: 'fault', fault: INTERRUPTED };
}

function later(a: string, b: string): string {
  return Date.parse(b) > Date.parse(a) ? b : a;
}

function activitiesHeard(events: readonly RunEvent[]): number {
  const sent = events.findLastIndex((event) => event.type === 'message_sent');
  return events.slice(sent + 1).filter((event) => event.type in ACTIVITIES).length;
}
