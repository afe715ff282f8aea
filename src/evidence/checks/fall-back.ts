// A check that fails with no test red is tried again, without what may have been in the way: a linter ahead of its
// tests, or our observing, which must never be what fails a check or holds it up.
import { rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { discard } from '../../support/folders.ts';
import { FOLDER_PREFIX } from '../test-runners/observing/environment.ts';
import type { CheckRun } from './check-run.ts';
import type { OutputProgress } from './execute.ts';
import { LINTER_FAILED, withoutLinters } from './linters.ts';
import type { CheckRequest } from './run-check.ts';

const NAMES_AN_OBSERVER = new RegExp(`${FOLDER_PREFIX}\\w+.(node_modules|python)`);
const PATIENCE_MS = 8000;
const HUNG =
  'Its test runner hung while its tests were being listed, so it was run as it is and goes by its exit code.';
const DIED =
  'Its test runner failed while its tests were being listed, so it was run as it is and goes by its exit code.';

export interface Manner {
  isObserved: boolean;
  /** How long an observed runner may keep us waiting for a sign of life. */
  patienceMs?: number;
  givesUp?: (progress: OutputProgress) => boolean;
}

export interface Attempt {
  run: CheckRun;
  output: string;
  /** How far it had got, if it was given up. The run then means nothing. */
  givenUpAt?: OutputProgress;
}

export type Try = (request: CheckRequest, manner: Manner) => Promise<Attempt>;

interface Lesson {
  hangs: boolean;
  patienceMs: number;
  allowsTracing: boolean;
}

/** By run and command, so that no wait is paid twice. */
const lessons = new Map<string, Lesson>();

export async function withFallBacks(request: CheckRequest, attempt: Try): Promise<CheckRun> {
  const first = await pastHangs(request, attempt);
  if (!failsUnexplained(first.run) || request.watch?.comesFirst) return first.run;

  const bare = first.run.tests === null && withoutLinters(request.check, request.root);
  const tested = bare && (await pastHangs({ ...request, check: bare, logFile: `${request.logFile}.tests` }, attempt));
  if (tested && tested.run.tests !== null) {
    const { check, outcome, exitCode, diagnostics, errorsInAll, lastLines } = first.run;
    const durationMs = first.run.durationMs + tested.run.durationMs;
    const ofLinter = { check, outcome, exitCode, diagnostics, errorsInAll, lastLines, detail: LINTER_FAILED };
    return { ...tested.run, ...ofLinter, durationMs };
  }

  // First to go is the tracing. What it saw still holds.
  const plain = { ...request, watch: undefined };
  const { reach } = first.run;
  const { run: untraced, output } = reach ? await pastHangs(plain, attempt) : first;
  const run = { ...untraced, reach };
  const metObservers = run.tests === null ? NAMES_AN_OBSERVER.test(output) : run.tests.length === 0;
  const diedAtStart = metObservers && run.unloaded.length === 0 && run.exitCode !== 0;
  if (!failsUnexplained(run) || !diedAtStart || request.check.junit !== undefined) return run;

  // Then the observers, which a new version of a runner may not take.
  const unobserved = await attempt(plain, { isObserved: false });
  return unobserved.run.outcome === 'passed' ? because(DIED, unobserved).run : run;
}

function failsUnexplained({ outcome, tests }: CheckRun): boolean {
  return outcome === 'failed' && !tests?.some(({ status }) => status === 'failed');
}

function because(cause: string, attempt: Attempt): Attempt {
  return { ...attempt, run: { ...attempt.run, detail: attempt.run.detail ?? cause } };
}

/**
 * A runner that gives no sign of life may only be slow to start, and nothing but a trial tells. It is taken to hang
 * only where it gets further unobserved, and then, with its caches warm and twice that time, stalls again.
 */
async function pastHangs(request: CheckRequest, attempt: Try): Promise<Attempt> {
  const key = JSON.stringify([dirname(request.logFile), request.check.cwd, request.check.run]);
  const { patienceMs = PATIENCE_MS } = request;
  const lesson = lessons.get(key) ?? { hangs: false, patienceMs, allowsTracing: true };
  lessons.set(key, lesson);
  const observed = (): Promise<Attempt> => {
    const watch = lesson.allowsTracing ? request.watch : undefined;
    return attempt({ ...request, watch }, { isObserved: true, patienceMs: lesson.patienceMs });
  };
  if (lesson.hangs) return because(HUNG, await attempt(request, { isObserved: false }));

  const first = await observed();
  const stall = first.givenUpAt;
  if (stall === undefined) return first;

  const logFile = `${request.logFile}.unobserved`;
  let behindForMs = 0;
  const givesUp = ({ lines, elapsedMs }: OutputProgress): boolean => {
    if (lines <= stall.lines) behindForMs = elapsedMs;
    return behindForMs >= stall.elapsedMs;
  };
  try {
    const control = await attempt({ ...request, logFile }, { isObserved: false, givesUp });
    if (control.givenUpAt) {
      lesson.patienceMs *= 10;
      return await pastHangs(request, attempt);
    }
    lesson.patienceMs = Math.max(lesson.patienceMs, 2 * behindForMs);
    lesson.allowsTracing &&= request.watch === undefined;
    const second = await observed();
    if (!second.givenUpAt) return second;
    lesson.hangs = true;
    await rename(logFile, request.logFile).catch(() => {});
    return because(HUNG, control);
  } finally {
    await discard(logFile);
  }
}
