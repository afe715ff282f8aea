// What `push` and the server say to each other at `POST /api/v1/runs`.
import * as z from 'zod';
import type { RunSummary } from '../../analytics/summary.ts';

export const PUSH_PATH = '/api/v1/runs';
/** As much as nginx lets through by default. */
export const MOST_BODY_BYTES = 1024 * 1024;
export const MOST_RUNS = 100;

/** The code of a 429 that waiting will not cure, since the token is wrong. */
export const TOO_MANY_FAILURES = 'too_many_failures';

export const RUN_KEY = /^[0-9a-f]{32}$/;

export interface PushedRun {
  /** Tells the run from every other, wherever its folder is. Its id is only a local time. */
  key: string;
  /** Grows as the run goes on. Unlike a time, it cannot go back with a clock. */
  revision: number;
  summary: RunSummary;
}

export interface PushBody {
  project: string;
  runs: PushedRun[];
}

/** `outdated` is a state of a run that is earlier than the server's. A `removed` run was deleted there for good. */
export const OUTCOMES = ['created', 'updated', 'unchanged', 'outdated', 'removed', 'rejected'] as const;

const resultSchema = z.object({ outcome: z.enum(OUTCOMES), problem: z.string().optional() });

/** One result for each run, in the order that they were sent. */
export const answerSchema = z.object({ results: z.array(resultSchema) });

export type PushResult = z.infer<typeof resultSchema>;
