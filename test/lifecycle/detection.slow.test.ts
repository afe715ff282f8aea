import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { passAll } from '../support/calculator.ts';
import { inTurn, type Move, type Player } from '../support/cast.ts';
import type { Theatre } from '../support/sealed.ts';
import { OVERLOADED, TOO_LONG } from './support/api-faults.ts';
import { billedBy, clientOf, journalOf, signal } from './support/observe.ts';
import {
  command,
  commandsOf,
  ENDLESS,
  FINISH,
  HANG,
  NO_PROC,
  recoveries,
  SUBMIT,
  start,
  theatreOf,
  WORK,
  WRITE,
} from './support/stage.ts';

function killClient(theatre: Theatre): Move {
  signal(clientOf(theatre) ?? Number.NaN, 'SIGKILL');
  return { delayMs: 600_000 };
}

describe.skipIf(NO_PROC)('an agent in trouble', () => {
  test('that goes silent is continued, where a long command and long thought are left alone', async () => {
    const developer = inTurn({ run: 'sleep 3' }, { ...WRITE, thinkMs: 3000 }, HANG, SUBMIT);
    const theatre = await theatreOf({ implementation: developer }, { settings: { stall_timeout: '2s' } });
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(recoveries(run)).toEqual(['stalled: continue']);
    expect(theatre.cues).toHaveLength(4);
    expect(theatre.cues[3]?.message).toContain('The model gave no answer for 2s');
  });

  test('that runs out of time loses its command, and hands off what is done', async () => {
    const developer = inTurn({ ...WRITE, run: ENDLESS }, () => {
      expect(commandsOf(theatre)).not.toContain(ENDLESS);
      return SUBMIT;
    });
    const theatre = await theatreOf({ implementation: developer }, { settings: { stage_timeout: '4s' } });
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(recoveries(run)).toEqual(['stage_timeout: wrap_up']);
    expect(theatre.cues[1]?.message).toContain('Submit your handoff now');
  });

  test.each([
    ['one call', ['date +%T']],
    ['a cycle of calls', ['cat src/add.js', 'ls test', 'cat package.json']],
  ])('that repeats %s is told once, and then fails', async (_, cycle) => {
    const developer: Player = ({ turn }) => ({ say: `Try ${turn}.`, run: cycle[turn % cycle.length] });
    const theatre = await theatreOf({ implementation: developer });
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 4, status: 'failed', reason: { code: 'no_progress' } });
    expect(recoveries(run)).toEqual(['no_progress: continue']);
    const toldAt = theatre.cues.findIndex((cue) => cue.message.includes('Try another way'));
    expect(toldAt).toBeGreaterThan(0);
    expect(Math.max(toldAt, theatre.cues.length - toldAt)).toBeLessThanOrEqual(20);
  });

  test('is not one that edits and tests, though the test fails alike each time', async () => {
    const developer: Player = ({ turn }) => {
      if (turn === 14) return FINISH;
      return turn % 2 === 0 ? { write: { 'src/double.js': `// Attempt ${turn}\n` } } : { run: 'echo 1 failed; false' };
    };
    const run = await start(await theatreOf({ implementation: developer }));
    expect(run.code).toBe(0);
    expect(recoveries(run)).toEqual([]);
  });

  test('whose client keeps crashing is continued, then replaced, and then fails until it is resumed', async () => {
    const crash: Player = () => killClient(theatre);
    const theatre = await theatreOf({ implementation: inTurn(WRITE, crash, crash, crash, SUBMIT) });
    const failed = await start(theatre);
    expect(failed).toMatchObject({ code: 4, reason: { code: 'crashed' }, files_changed: WORK });
    expect(recoveries(failed)).toEqual(['crashed: continue', 'crashed: restart']);
    const sent = journalOf(theatre.root).filter((event) => event.type === 'message_sent');
    expect(sent.map(({ conversation }) => conversation === sent[0]?.conversation)).toEqual([true, true, false]);
    expect(theatre.cues[2]?.message).toContain('killed by SIGKILL');
    expect(theatre.cues[3]?.message).toMatch(/You are taking over[^]*src\/double\.js/);

    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
  });

  test('meets each kind of trouble afresh, and is billed in full across a crash between two totals', async () => {
    const crash: Player = () => killClient(theatre);
    const developer = inTurn(WRITE, OVERLOADED, { run: 'ls' }, crash, SUBMIT);
    const theatre = await theatreOf({ implementation: developer });
    theatre.env.CLAUDE_CODE_MAX_RETRIES = '0';
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre) });
    expect(recoveries(run)).toEqual(['service_unavailable: continue', 'crashed: continue']);
  });

  test('at its turn limit hands off in one more request', async () => {
    const theatre = await theatreOf(
      { implementation: inTurn(WRITE, { run: 'ls' }, SUBMIT) },
      { stage: { max_turns: 2 } },
    );
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre) });
    expect(recoveries(run)).toEqual(['turn_limit: wrap_up']);
    expect(theatre.cues.map((cue) => cue.message.includes('all of its 2 turns'))).toEqual([false, false, true]);
  });

  test('that will not hand off at its turn limit fails', async () => {
    const theatre = await theatreOf(
      { implementation: ({ turn }) => ({ run: `echo ${turn}` }) },
      { stage: { max_turns: 1 } },
    );
    expect(await start(theatre)).toMatchObject({ code: 4, reason: { code: 'turn_limit' } });
    expect(theatre.cues).toHaveLength(4);
  });

  test('whose context is full, and cannot be summarised, is replaced', async () => {
    const developer = inTurn(WRITE, ({ brief }) => (brief.includes('taking over') ? SUBMIT : TOO_LONG));
    const theatre = await theatreOf({ implementation: developer });
    theatre.env.DISABLE_COMPACT = '1';
    const run = await start(theatre);
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(recoveries(run)).toEqual(['context_full: restart']);
  });

  test('whose conversation is gone is replaced', async () => {
    const developer = inTurn(
      WRITE,
      { submit: { blocked: { reason: 'Two readings', questions: ['Which?'] } } },
      (cue) => ({ submit: { ...SUBMIT.submit, outcomes: passAll(cue) } }),
    );
    const theatre = await theatreOf({ implementation: developer });
    expect((await start(theatre)).code).toBe(3);
    rmSync(join(theatre.env.CLAUDE_CONFIG_DIR ?? '', 'projects'), { recursive: true });
    const run = await command(theatre, 'resume', '--answer', 'The second reading');
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(recoveries(run)).toEqual(['conversation_lost: restart']);
    expect(theatre.cues[2]?.brief).toContain('The second reading');
  });
});
