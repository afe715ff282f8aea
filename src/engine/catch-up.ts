import { join } from 'node:path';
import type { EventBody, RunEvent } from '../chain/events.ts';
import { transcriptFile } from '../chain/layout.ts';
import type { LoadedRun } from '../chain/store.ts';
import { INTERRUPTED, type Reply } from '../protocol/conversation.ts';
import { stageAt } from '../protocol/roles.ts';
import type { EngineOptions } from './engine.ts';
import { policyFor } from './policy.ts';

/**
 * The events that a run missed because it was cut off while an agent worked. The agent outlives the engine for a
 * moment, in which it may edit a file, submit, and report its cost.
 */
export function missedEvents(
  { run, events }: LoadedRun,
  { folder, root, runners }: { folder: string; root: string; runners: EngineOptions['runners'] },
): EventBody[] {
  const stage = run.stages.at(-1);
  if (stage?.progress.is !== 'working') return [];
  const planned = stageAt(run.plan.stages, stage.position);
  const recalled = runners[planned.runner].recall?.({
    root,
    policy: policyFor(run.plan, planned, root),
    transcriptFile: join(folder, transcriptFile(stage, stage.messages)),
  });
  if (recalled === undefined) return [];

  const { activities, reported } = recalled;
  const missed = activities.slice(activitiesHeard(events));
  if (reported === null) return missed;
  const taken = activities.findLast((activity) => activity.type === 'submission_seen') ?? stage.progress.seen;
  const reply: Reply = taken
    ? { kind: 'submission', submission: taken.submission }
    : { kind: 'fault', fault: INTERRUPTED };
  return [...missed, { type: 'reply_received', reply, reported }];
}

function activitiesHeard(events: readonly RunEvent[]): number {
  const sent = events.findLastIndex((event) => event.type === 'message_sent');
  return events.slice(sent + 1).filter((event) => event.type !== 'run_halted').length;
}
