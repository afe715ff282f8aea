import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOURNAL_FORMAT, type RunEvent } from '../../src/chain/events.ts';
import { openJournal, readJournal } from '../../src/chain/journal.ts';
import { folderWith } from '../support/project.ts';

const EVENT: RunEvent = { type: 'phase_changed', phase: 'retrying', detail: 'é…', at: '2026-01-01T00:00:00.000Z' };
const LINE = `${JSON.stringify(EVENT)}\n`;

function journalWith(content: string | Buffer): string {
  return join(folderWith({ journal: content }), 'journal');
}

test('a last line that is torn at any byte is dropped, and written over', () => {
  for (let kept = 0; kept < Buffer.byteLength(LINE); kept++) {
    const file = journalWith(Buffer.concat([Buffer.from(LINE), Buffer.from(LINE).subarray(0, kept)]));
    const { events, wholeBytes } = readJournal(file);
    expect(events).toEqual([EVENT]);
    const journal = openJournal(file, wholeBytes);
    journal.append(EVENT, false);
    journal.close();
    expect(readFileSync(file, 'utf8')).toBe(LINE + LINE);
  }
});

test('damage before the end is named by its line', () => {
  const file = journalWith(`${LINE}{"type":\n${LINE}`);
  expect(() => readJournal(file)).toThrow(`${file}:2:`);
});

test('a newer format is refused, whatever follows its first line', () => {
  const first = { type: 'run_started', format: JOURNAL_FORMAT + 1, version: '9.0.0', at: EVENT.at };
  expect(() => readJournal(journalWith(`${JSON.stringify(first)}\nsomething else\n`))).toThrow(/9\.0\.0.*Upgrade/);
});
