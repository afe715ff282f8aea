import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually } from '../processes/support/processes.ts';
import { type Cast, inTurn } from '../support/cast.ts';
import type { Theatre } from '../support/sealed.ts';
import { BAD_KEY, OVERLOADED, RATE_LIMITED, subscriptionLimit } from './support/api-faults.ts';
import { billedBy, type Launched, signal } from './support/observe.ts';
import {
  command,
  FINISH,
  HANG,
  launch,
  NO_PROC,
  recoveries,
  SUBMIT,
  shown,
  stagesAsked,
  start,
  TESTER,
  theatreOf,
  untilAsked,
  WRITE,
} from './support/stage.ts';

const NEXT_HOUR = new Date(Math.ceil(Date.now() / 1000 + 3600) * 1000);

async function subscribed(cast: Cast): Promise<Theatre> {
  const theatre = await theatreOf(cast);
  Object.assign(theatre.env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'scripted-dummy-token' });
  return theatre;
}

async function asleep(theatre: Theatre): Promise<Launched> {
  const cli = launch(theatre, '--wait');
  await eventually(() => expect(cli.stderrSoFar()).toContain('Waiting until'));
  return cli;
}

describe.skipIf(NO_PROC)('a service that refuses', () => {
  test('a missing login is found before anything is spent or kept', async () => {
    const theatre = await theatreOf({ implementation: () => FINISH });
    theatre.env.ANTHROPIC_API_KEY = undefined;
    expect(await start(theatre)).toMatchObject({ code: 2, stderr: expect.stringContaining('claude auth login') });
    expect(theatre.api.requests).toEqual([]);
    expect(readdirSync(join(theatre.root, '.neuralrelay', 'handoffs'))).toEqual([]);
  });

  test('a bad key fails the run with no recovery, and a good one resumes it', async () => {
    let move = BAD_KEY;
    const theatre = await theatreOf({ implementation: () => move });
    const failed = await start(theatre);
    expect(failed).toMatchObject({ code: 4, reason: { code: 'authentication' } });
    expect(recoveries(failed)).toEqual([]);
    move = FINISH;
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre) });
  });

  test('an overload that outlasts the client is tried once more, and then fails', async () => {
    const theatre = await theatreOf({ implementation: inTurn(WRITE, OVERLOADED) });
    theatre.env.CLAUDE_CODE_MAX_RETRIES = '0';
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 4, reason: { code: 'service_unavailable' }, usage: billedBy(theatre) });
    expect(recoveries(run)).toEqual(['service_unavailable: continue']);
  });
});

describe.skipIf(NO_PROC)('a spent quota', () => {
  test('pauses the run with its reset time, and a plain resume tries that stage again', async () => {
    const theatre = await subscribed({
      implementation: () => FINISH,
      testing: inTurn(subscriptionLimit(NEXT_HOUR), TESTER),
    });
    const reason = { code: 'quota', resets_at: NEXT_HOUR.toISOString() };
    expect(await start(theatre)).toMatchObject({ code: 3, status: 'paused', reason });
    expect(stagesAsked(theatre)).toEqual(['implementation', 'testing']);
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre) });
    expect(stagesAsked(theatre)).toEqual(['implementation', 'testing', 'testing']);
  });

  test('is slept through with --wait, which asks nothing before the reset', async () => {
    let reset: Date | undefined;
    const theatre = await subscribed({
      implementation: inTurn(WRITE, () => {
        reset ??= new Date(Math.ceil(Date.now() / 1000 + 2) * 1000);
        return new Date() < reset ? subscriptionLimit(reset) : SUBMIT;
      }),
    });
    expect(await start(theatre, '--wait')).toMatchObject({ code: 0, usage: billedBy(theatre) });
    expect(theatre.cues).toHaveLength(3);
  });

  test.each<[string, (theatre: Theatre, cli: Launched) => unknown]>([
    ['Ctrl-C', (_, cli) => signal(-cli.pid, 'SIGINT')],
    ['stop', (theatre) => theatre.cli('stop')],
  ])('is waited for until %s', async (_, end) => {
    const theatre = await theatreOf({ implementation: () => RATE_LIMITED });
    const cli = await asleep(theatre);
    await end(theatre, cli);
    expect(await shown(cli.finished)).toMatchObject({ code: 130, status: 'stopped' });
    expect(theatre.cues).toHaveLength(1);
  });

  test('can be resumed by hand while --wait sleeps, which then gives the outcome', async () => {
    const theatre = await theatreOf({ implementation: inTurn(RATE_LIMITED, FINISH) });
    const cli = await asleep(theatre);
    expect((await command(theatre, 'resume')).code).toBe(0);
    expect(await shown(cli.finished)).toMatchObject({ code: 0, status: 'passed' });
    expect(theatre.cues).toHaveLength(2);
  });

  test('leaves the tree to another run, and its wait can still be stopped', async () => {
    const theatre = await theatreOf({ implementation: inTurn(RATE_LIMITED, HANG) });
    const cli = await asleep(theatre);
    const { id } = await command(theatre, 'status');
    const other = launch(theatre);
    await untilAsked(theatre, 2);
    expect(await command(theatre, 'stop', id)).toMatchObject({ id, status: 'stopped' });
    expect((await cli.finished).code).toBe(130);
    expect(other.isRunning()).toBe(true);
  });
});
