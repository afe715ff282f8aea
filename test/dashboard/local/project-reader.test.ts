import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tallyByDay } from '../../../src/analytics/tally.ts';
import { ProjectReader } from '../../../src/dashboard/local/project-reader.ts';
import { scratchFolder, writeFiles } from '../../support/project.ts';
import { begin, billed, finish, halt, ID, journalText, opening, writeChain } from '../../views/runs.ts';

const PASSED = { 'journal.jsonl': journalText(opening(), ...begin(1), billed(4321, 0.5), finish({}), halt('passed')) };

function project() {
  const root = scratchFolder();
  const reader = new ProjectReader(root);
  const look = async () => {
    const { summaries } = await reader.read();
    return { summaries, days: reader.tallyByDay(summaries) };
  };
  return { root, look, folder: writeChain(root, ID, PASSED) };
}

it.each(['', 'settings: { token_tracking: false }'])(
  'works nothing out twice, with the config "%s"',
  async (config) => {
    const { root, look } = project();
    writeFiles(root, { 'neuralrelay.yaml': config });
    const first = await look();
    rmSync(join(root, '.neuralrelay', 'cache'), { recursive: true });
    const second = await look();
    expect(first.summaries).toHaveLength(1);
    expect(second.summaries[0]).toBe(first.summaries[0]);
    expect(second.days[0].tally).toBe(first.days[0].tally);
  },
);

it('sees at once each change to the chains or the config', async () => {
  const { root, look, folder } = project();
  const changes = [
    () => writeChain(root, '20260302-120000', PASSED),
    () => appendFileSync(join(folder, 'journal.jsonl'), journalText(halt('failed'))),
    () => writeFiles(root, { 'neuralrelay.yaml': 'settings: { token_tracking: false }' }),
    () => rmSync(folder, { recursive: true }),
  ];
  for (const change of changes) {
    const before = await look();
    change();
    const { summaries } = await new ProjectReader(root).read();
    const after = await look();
    expect(after).toEqual({ summaries, days: tallyByDay(summaries) });
    expect(after.days).not.toEqual(before.days);
  }
});
