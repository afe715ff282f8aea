import { expect, test } from 'vitest';
import { findMembers, type Sighting } from '../../src/processes/family.ts';
import type { ProcessRow } from '../../src/processes/platforms/platform.ts';

const row = (pid: number, more: Partial<ProcessRow> = {}) => ({ pid, parent: 1, started: 100, marks: [], ...more });
const find = (rows: ProcessRow[], sightings: Sighting[] = [], now = 300) =>
  findMembers({ mark: 'engine-a', sightings }, rows, now);
const pids = (...args: Parameters<typeof find>) => find(...args).members.map((member) => member.pid);
const seen = { pid: 10, from: 100, until: 200 };

test('takes the marked and every generation below them, in whatever order they are listed', () => {
  const rows = [
    row(13, { leader: 12 }),
    row(12, { parent: 11 }),
    row(11, { parent: 10 }),
    row(10, { marks: ['outer-x', 'engine-a'] }),
    row(20, { marks: ['engine-b', 'watchdog-engine-a'] }),
  ];
  expect(pids(rows)).toEqual([10, 11, 12, 13]);
});

test('remembers a member after its ancestors have gone', () => {
  const { sightings } = find([row(10, { marks: ['engine-a'] }), row(11, { parent: 10 })]);
  expect(pids([row(11)], sightings, 900_000)).toEqual([11]);
});

test("leaves alone a user's build server that passed a mark on to its worker", () => {
  const server = row(5, { leader: 5, started: 1 });
  const worker = row(10, { parent: 5, leader: 5, marks: ['engine-a'] });
  expect(pids([server, worker, row(11, { parent: 5, leader: 5 })])).toEqual([10]);
});

test("leaves alone a process that has a member's old pid, and its children and session", () => {
  const later = { started: 201, leader: 10 };
  expect(find([row(10, later), row(11, { ...later, parent: 10 })], [seen])).toEqual({ members: [], sightings: [] });
});

test("follows a dead member's session for as long as it is watched", () => {
  const first = find([row(11, { leader: 10, started: 250 })], [seen], 4000);
  expect(pids([row(12, { leader: 10, started: 7000 })], first.sightings, 8000)).toEqual([12]);
});

test('forgets a session that has emptied, or has long gone unwatched', () => {
  expect(find([], [seen]).sightings).toEqual([]);
  expect(pids([row(11, { leader: 10, started: 50_000 })], [seen], 60_000)).toEqual([]);
});

test("where orphans still name their parent, takes only those born in the member's lifetime", () => {
  const orphans = [99, 150, 201].map((started) => row(started, { parent: 10, started }));
  expect(pids(orphans, [seen])).toEqual([150]);
  expect(pids([row(10), row(7, { parent: 10, started: 99 })], [seen])).toEqual([10]);
});
