// What a batch remembers between invocations, as it is stored. Each run's own journal has the rest.
import * as z from 'zod';
import { RUN_STATUSES } from '../../chain/run.ts';

/** Raised when a release could no longer read what this one writes. */
export const BATCH_FORMAT = 1;

const runId = z.string().regex(/^[\d-]+$/);

const recordSchema = z.looseObject({
  key: z.string(),
  digest: z.string(),
  variant: z.string(),
  title: z.string(),
  /** False for a task that has left the file. It is kept for its cost, and in case it comes back. */
  listed: z.boolean(),
  run: runId.nullable(),
  /** As last seen, for when the run's folder has been deleted. */
  status: z.enum(RUN_STATUSES).nullable(),
  cost_usd: z.number().nonnegative(),
  cost_incomplete: z.boolean().optional(),
  /** Written before a process is told to start the run, so that the run is found even if its id is never written. */
  launch: z.object({ pid: z.number(), at: z.string() }).nullable(),
  /** Why its process last gave up without moving the run on. */
  error: z.string().nullable(),
  /** The URL of its issue, if that was closed when the task was to begin. */
  closed_issue: z.string().nullable().default(null),
});

export const batchStateSchema = z.looseObject({
  format: z.number(),
  /** From the project's root, or absolute where it lies outside. */
  file: z.string(),
  /** Where new tasks start from. */
  commit: z.string().regex(/^[\da-f]+$/),
  budget_usd: z.number().positive().nullable(),
  /** Set where `--budget none` has lifted the default limit. */
  unlimited: z.boolean().optional(),
  /** The limit that was last in force, given or not, for a process that only shows the batch. */
  limit_usd: z.number().positive().nullable().optional(),
  /** Those that it was last run with. They are only shown, in the command that goes on with it. */
  flags: z.array(z.string()).optional(),
  tasks: z.array(recordSchema),
});

export type BatchState = z.infer<typeof batchStateSchema>;
export type TaskRecord = z.infer<typeof recordSchema>;

type Identity = Pick<TaskRecord, 'key' | 'digest' | 'variant' | 'title'>;

/**
 * A record for each entry, in the file's order, and after them those that began and have left the file. An entry keeps
 * its run while its task is the same, whatever becomes of its place, name and options.
 */
export function reconcile(records: readonly TaskRecord[], entries: readonly Identity[]): TaskRecord[] {
  const unclaimed = new Set(records);
  const claim = (fits: (record: TaskRecord) => boolean): TaskRecord | undefined => {
    const record = [...unclaimed].find(fits);
    if (record) unclaimed.delete(record);
    return record;
  };
  // The unchanged entries choose first, so that an edited one cannot take the run of its twin.
  const unchanged = entries.map((entry) => claim((it) => it.digest === entry.digest && it.variant === entry.variant));
  const listed = entries.map(({ key, digest, variant, title }, at) => {
    const past = unchanged[at] ?? claim((it) => it.digest === digest) ?? NOT_BEGUN;
    return { ...past, key, digest, variant, title, listed: true };
  });
  const gone = [...unclaimed].filter(({ run }) => run !== null);
  return [...listed, ...gone.map((record) => ({ ...record, listed: false }))];
}

export const NOT_BEGUN = {
  run: null,
  status: null,
  cost_usd: 0,
  cost_incomplete: false,
  launch: null,
  error: null,
  closed_issue: null,
};
