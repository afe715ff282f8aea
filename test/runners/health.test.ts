import { expect, test } from 'vitest';
import type { Activity } from '../../src/protocol/conversation.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { Health } from '../../src/runners/health.ts';

const SECOND = 1000;
const LIMITS = { stallMs: 10 * SECOND, commandMs: 600 * SECOND, remainingMs: 3600 * SECOND, stageMs: 3600 * SECOND };
const WAITING: Activity = { type: 'phase_changed', phase: 'waiting' };
const ANSWER: Activity = { type: 'tokens_billed', model: 'm', usage: NO_USAGE, newRequest: true };

function started(tool: string): Activity {
  return { type: 'tool_started', call: { id: 'call', tool, effect: 'none', summary: 'it' } };
}

/** One request for each letter, which stands for a call and its result. */
function requests(letters: string): Activity[] {
  return letters
    .split('')
    .flatMap((digest) => [WAITING, ANSWER, started('Read'), { type: 'tool_ended', id: 'call', ran: true, digest }]);
}

function faultAt(now: number, activities: Activity[]) {
  const health = new Health();
  for (const activity of activities) health.hear(activity);
  health.pass(now);
  return health.diagnose(LIMITS)?.kind;
}

test.each<[string, number, Activity[]]>([
  ['starting', 70, []],
  ['waiting', 10, [WAITING]],
  ['retrying', 85, [WAITING, { type: 'phase_changed', phase: 'retrying' }]],
  ['reading a file', 10, [WAITING, started('Read')]],
  ['running a command', 610, [WAITING, started('Bash')]],
  ['waiting, after a command that was never answered', 10, [WAITING, started('Bash'), WAITING]],
])('silence while %s is a stall after %i s', (_, seconds, activities) => {
  expect(faultAt(seconds * SECOND, activities)).toBeUndefined();
  expect(faultAt(seconds * SECOND + 1, activities)).toBe('stalled');
});

test.each(['aaaaa', 'xabababab', 'abcabcabc', 'abcdefabcdefabcdef'])(
  '%s is no progress, from its last call',
  (letters) => {
    expect(faultAt(0, requests(letters.slice(0, -1)))).toBeUndefined();
    expect(faultAt(0, requests(letters))).toBe('no_progress');
  },
);

test.each(['aaaabaaaac', 'atbtctdtetftgthtitjt'])('%s is progress', (letters) => {
  expect(faultAt(0, requests(letters))).toBeUndefined();
});

test('a retried request does not hide a loop', () => {
  expect(faultAt(0, [...requests('aa'), WAITING, ANSWER, ...requests('aaa')])).toBe('no_progress');
});

test('time at a prompt counts against no limit', () => {
  const prompt: Activity = { type: 'phase_changed', phase: 'permission' };
  expect(faultAt(7200 * SECOND, [WAITING, prompt])).toBeUndefined();
  expect(faultAt(7200 * SECOND, [WAITING, prompt, started('Bash')])).toBe('stage_timeout');
});
