import { createHash, randomBytes } from 'node:crypto';
import type { ProcessIdentity } from '../protocol/process.ts';

/**
 * Lists the launches that a process descends from. The environment survives `setsid` and the death of a parent,
 * which the process tree does not.
 */
export const MARKS_VARIABLE = 'NEURALRELAY_LAUNCHES';

const ASSIGNMENT = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\w,-]+)`, 'g');

/** How the mark of each of an engine's launches begins. Whoever finds its lock can work this out. */
export function engineMark(engine: ProcessIdentity): string {
  return createHash('sha256').update(`${engine.pid} ${engine.started}`).digest('hex').slice(0, 20);
}

export function newLaunchMark(engine: ProcessIdentity): string {
  return `${engineMark(engine)}-${randomBytes(6).toString('hex')}`;
}

export function watchdogMark(markOfEngine: string): string {
  return `watchdog-${markOfEngine}`;
}

/** Keeps the marks that this process carries, so that an engine above it still finds what it starts. */
export function withMark(env: NodeJS.ProcessEnv, mark: string): NodeJS.ProcessEnv {
  const inherited = process.env[MARKS_VARIABLE];
  return { ...env, [MARKS_VARIABLE]: inherited ? `${inherited},${mark}` : mark };
}

/** The marks in an environment whose variables are separated by spaces or null bytes. */
export function marksIn(environment: string): string[] {
  return [...environment.matchAll(ASSIGNMENT)].flatMap(([, list = '']) => list.split(','));
}
