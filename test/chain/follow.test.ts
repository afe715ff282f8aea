import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { followRun } from '../../src/chain/follow.ts';
import { scratchFolder } from '../support/project.ts';
import { begin, halt, ID, journalText, opening, writeChain } from '../views/runs.ts';

const chainWith = (text: string) => writeChain(scratchFolder(), ID, { 'journal.jsonl': text });

it('replays, then tails past a torn line that is dropped', async () => {
  const start = journalText(opening());
  const folder = chainWith(`${start}{"type":"sta`);
  const seen: string[] = [];
  const following = followRun(folder, ({ type }) => seen.push(type));
  truncateSync(join(folder, 'journal.jsonl'), Buffer.byteLength(start));
  appendFileSync(join(folder, 'journal.jsonl'), journalText(...begin(0), halt('stopped')));
  expect((await following).status).toBe('stopped');
  expect(seen).toEqual(['run_started', 'stage_started', 'message_sent', 'run_halted']);
});

it('notices that the process is gone', async () => {
  const folder = chainWith(journalText(opening({ process: { pid: process.pid, started: 'earlier', host: '' } })));
  expect((await followRun(folder, () => {})).status).toBe('interrupted');
});

it('leaves a run going when told to stop watching', async () => {
  const leave = new AbortController();
  const following = followRun(chainWith(journalText(opening())), () => {}, leave.signal);
  leave.abort();
  expect((await following).status).toBe('running');
});
