// Small real runs: the built CLI and the real client, with a developer and perhaps a tester.
import { existsSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { eventually } from '../../processes/support/processes.ts';
import { development, PROJECT, passAll, SOURCE, TASK, testing, UNIT_TEST } from '../../support/calculator.ts';
import type { Cast, Move, Player } from '../../support/cast.ts';
import { repositoryWith } from '../../support/project.ts';
import { type Finished, openTheatre, type Theatre } from '../../support/sealed.ts';
import { type Launched, launchInGroup, processesOf, type Shown, signal } from './observe.ts';

/** For `skipIf`: these tests look for processes in /proc. */
export const NO_PROC = !existsSync('/proc/self/environ');

export const WRITE: Move = { write: { ...SOURCE, ...UNIT_TEST } };
export const SUBMIT: Move = { submit: { handoff: development({ inline_requirements: ['double(2) returns 4'] }) } };
export const FINISH: Move = { ...WRITE, ...SUBMIT };
export const TESTER: Player = (cue) => ({ submit: { handoff: testing(), outcomes: passAll(cue) } });
export const HANG: Move = { breaks: 'hang' };
export const WORK = [{ path: 'src/double.js' }, { path: 'test/double.test.js' }];
export const ENDLESS = 'sleep 600';

const AGENTS: Record<string, string> = { implementation: 'dev-agent', testing: 'test-agent' };

interface Setup {
  settings?: object;
  /** Keys for every stage. */
  stage?: object;
  checks?: object;
}

/** A pipeline of the stages that `cast` plays. Whatever is left of the run is ended with the test. */
export async function theatreOf(cast: Cast, { settings, stage, checks }: Setup = {}): Promise<Theatre> {
  const config = {
    pipeline: Object.keys(cast).map((name) => ({ name, agent: AGENTS[name], ...stage })),
    settings: { permissions: 'shell', ...settings },
    checks: checks ?? 'none',
  };
  const theatre = await openTheatre(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': JSON.stringify(config) }), cast);
  onTestFinished(async () => {
    for (const { pid } of processesOf(theatre)) signal(pid, 'SIGKILL');
    await theatre.api.close();
  });
  return theatre;
}

export type Ended = Shown & Finished;

export async function shown(ending: Promise<Finished>): Promise<Ended> {
  const finished = await ending;
  return { ...JSON.parse(finished.stdout), ...finished };
}

export function launch(theatre: Theatre, ...flags: string[]): Launched {
  return launchInGroup(theatre, ['start', TASK, '--json', ...flags]);
}

export function start(theatre: Theatre, ...flags: string[]): Promise<Ended> {
  return shown(launch(theatre, ...flags).finished);
}

export function command(theatre: Theatre, ...args: string[]): Promise<Ended> {
  return shown(theatre.cli(...args, '--json'));
}

/** As "cause: recovery", over all stages. */
export function recoveries({ stages }: Shown): string[] {
  return stages.flatMap((stage) => stage.recoveries.map(({ cause, recovery }) => `${cause}: ${recovery}`));
}

export function stagesAsked({ cues }: Theatre): string[] {
  return cues.map((cue) => cue.stage);
}

export function commandsOf(theatre: Theatre): string[] {
  return processesOf(theatre).map((process) => process.command);
}

export function untilRunning(theatre: Theatre, commandLine: string): Promise<void> {
  return eventually(() => expect(commandsOf(theatre)).toContain(commandLine));
}

export function untilAsked(theatre: Theatre, requests: number): Promise<void> {
  return eventually(() => expect(theatre.cues.length).toBeGreaterThanOrEqual(requests));
}

export function untilAllGone(theatre: Theatre): Promise<void> {
  return eventually(() => expect(commandsOf(theatre)).toEqual([]));
}
