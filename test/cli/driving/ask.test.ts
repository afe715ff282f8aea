import { PassThrough } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { askOnTheSpot } from '../../../src/cli/driving/ask.ts';

const CTRL_C = '\x03';
const CTRL_D = '\x04';

/** Types the next keys at each prompt of a terminal. */
function typed(waitsFor: string, keys: string[]) {
  const [input, output] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY: true })];
  const left = [...keys];
  output.on('data', (text) => {
    if (/(> |\[y\/N\] )$/.test(String(text))) setImmediate(() => input.write(left.shift() ?? 'one prompt too many\r'));
  });
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(input as never);
  vi.spyOn(process, 'stdout', 'get').mockReturnValue(output as never);
  onTestFinished(() => void vi.restoreAllMocks());
  const run = {
    status: 'paused',
    stages: [{ name: 'implementation', position: 0, progress: { is: waitsFor, reason: 'Unclear', questions: [] } }],
    denials: [{ stage: 'implementation', rule: 'make' }],
    plan: { stages: [{ tools: ['Write'], handoff: { type: 'dev_to_test' } }], settings: { allow: [] } },
  };
  return askOnTheSpot(run as unknown as Run, 'handoff.json');
}

it.each([
  ['asking', ['y\r', '\r'], { allow: ['make'] }],
  ['asking', ['\r', 'Use tabs\r'], { answer: 'Use tabs', allow: [] }],
  ['asking', ['y\r', CTRL_C], undefined],
  ['asking', ['y\r', CTRL_D], undefined],
  ['asking', [CTRL_C], undefined],
  ['awaiting_approval', ['Yes!\r'], { approve: true }],
  ['awaiting_approval', ['No.\r'], undefined],
  ['awaiting_approval', ['No tabs\r'], { answer: 'No tabs' }],
])('a stage that is %s takes %j as %j', async (waitsFor, keys, input) => {
  expect(await typed(waitsFor, keys)).toEqual(input);
});
