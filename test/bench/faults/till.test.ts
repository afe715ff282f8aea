import { expect, test } from 'vitest';
import { type Served, stagesAskedAgain } from '../../../bench/faults/till.ts';

function asked(stage: string, said: string[], submitted = true): Served {
  return { stage, submitted, request: { model: '', system: '', tools: [], bytes: 0, said } };
}

const SUBMITTED = asked('implementation', ['brief']);
const TESTED = asked('testing', ['brief']);
const GO_ON = asked('implementation', ['brief', 'go on']);

test.each<[string, Served[], number, number]>([
  ['work before a submission', [asked('implementation', ['brief'], false), GO_ON, TESTED], 0, 0],
  ['a submission that the client never read', [SUBMITTED, GO_ON], 0, 1],
  [
    'one that it took',
    [SUBMITTED, asked('implementation', ['brief', 'Structured output provided successfully'])],
    1,
    0,
  ],
  ['a fresh conversation', [SUBMITTED, SUBMITTED], 1, 0],
  ['a return after a later stage', [SUBMITTED, TESTED, GO_ON], 1, 0],
])('%s', (_, served, paidTwice, lostInFlight) => {
  expect(stagesAskedAgain(served)).toEqual({ paidTwice, lostInFlight });
});
