import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { foldJournal } from '../../src/chain/fold.ts';
import { progressLines } from '../../src/views/progress-lines.ts';
import { TASK } from '../support/calculator.ts';
import { calculator, pipeline } from '../support/runs.ts';

test('says at the start that a check never reaches its tests, and where its output is', async () => {
  const config = `${pipeline('requirements, runner: external')}checks:\n  test: node lint.js && node --test\n`;
  const play = calculator(config, {}, { 'lint.js': 'console.log("a tab on line 3"); process.exit(1);' });
  await play.start(TASK);

  const events = play.events.slice(0, play.events.findIndex(({ type }) => type === 'tree_measured') + 1);
  const [{ text, notes }] = progressLines(events.at(-1), foldJournal(events)).items;
  expect(text).toContain('failed: None of its tests ran. `node --test` reported nothing');
  expect(notes[0]).toBe('While that lasts, it can verify nothing.');
  expect(readFileSync(join(play.root, notes[1].replace('Its output: ', '')), 'utf8')).toContain('a tab on line 3');
});
