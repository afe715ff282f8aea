import { spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TASK } from '../support/calculator.ts';
import { inTurn, type Player } from '../support/cast.ts';
import { RATE_LIMITED } from './support/api-faults.ts';
import { billedBy, journalOf, launchInGroup, signal } from './support/observe.ts';
import {
  command,
  FINISH,
  launch,
  NO_PROC,
  shown,
  start,
  theatreOf,
  untilAllGone,
  untilAsked,
} from './support/stage.ts';

/** A developer who finishes once it is let. */
function heldBack(): { developer: Player; release: () => void } {
  const gate = new EventEmitter();
  const opened = once(gate, 'open');
  return { developer: () => opened.then(() => FINISH), release: () => void gate.emit('open') };
}

const CONTAINER = 'bwrap --dev-bind / / --unshare-pid --proc /proc';
const NO_CONTAINER = !process.env.CI && spawnSync(`${CONTAINER} true`, { shell: true }).status !== 0;

describe.skipIf(NO_PROC)('one run to a tree', () => {
  test.skipIf(NO_CONTAINER)('a run in another container holds the tree, shows as running, and stops', async () => {
    const theatre = await theatreOf({ implementation: heldBack().developer });
    const cli = launchInGroup(theatre, ['start', TASK, '--json'], `set -- ${CONTAINER} "$@"`);
    await untilAsked(theatre, 1);
    const refusal = { code: 2, stderr: expect.stringContaining('on another machine or in another container') };
    expect(await start(theatre)).toMatchObject(refusal);
    expect(await command(theatre, 'status')).toMatchObject({ status: 'running' });
    await command(theatre, 'stop');
    expect(await shown(cli.finished)).toMatchObject({ code: 130, status: 'stopped' });
    expect(theatre.cues).toHaveLength(1);
  });

  test('a detached run outlives its terminal, and a second is refused by its name', async () => {
    const { developer, release } = heldBack();
    const theatre = await theatreOf({ implementation: developer });
    const cli = launch(theatre, '--detach');
    const { id, ...detached } = await shown(cli.finished);
    expect(detached).toMatchObject({ code: 0, status: 'running' });
    signal(-cli.pid, 'SIGHUP');
    await untilAsked(theatre, 1);

    const refusal = { code: 2, stderr: expect.stringContaining(`Run ${id} is working in this tree`) };
    expect(await start(theatre)).toMatchObject(refusal);
    expect(await start(theatre, '--detach')).toMatchObject(refusal);
    expect(readdirSync(join(theatre.root, '.neuralrelay', 'handoffs'))).toEqual([id]);

    release();
    expect(await command(theatre, 'status', '--follow')).toMatchObject({ id, status: 'passed' });
    expect(theatre.cues).toHaveLength(1);
    await untilAllGone(theatre);
  });

  test('of two resumes at once, one goes on', async () => {
    const { developer, release } = heldBack();
    const theatre = await theatreOf({ implementation: inTurn(RATE_LIMITED, developer) });
    await start(theatre);
    const both = [command(theatre, 'resume'), command(theatre, 'resume')];
    expect(await Promise.race(both)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is working in this tree'),
    });
    release();
    expect(await Promise.all(both)).toContainEqual(
      expect.objectContaining({ code: 0, usage: expect.objectContaining(billedBy(theatre)) }),
    );
    expect(journalOf(theatre.root).filter((event) => event.type === 'run_resumed')).toHaveLength(1);
    expect(theatre.cues).toHaveLength(2);
  });
});
