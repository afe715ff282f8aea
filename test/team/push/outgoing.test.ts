// Servers hold runs under these keys. If one changes, the next push doubles every run.
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { secretsOf } from '../../../src/project/secrets/detector.ts';
import { outgoingRun } from '../../../src/team/push/outgoing.ts';
import { requirements, review, TASK } from '../../support/calculator.ts';
import { folderWith, writeFiles } from '../../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../../support/runs.ts';

const ID = '20260302-100000';
const secrets = await secretsOf(folderWith({}), { ANY: 'q7Zk2Lm9Xw4Rt8Vb' });

it('keeps the key of a run', async () => {
  const project = calculator(pipeline('requirements') + NO_CHECKS);
  const run = await project.start(TASK);
  const journal = join(project.folder(run), 'journal.jsonl');
  const [first, ...rest] = readFileSync(journal, 'utf8').split('\n');
  const start = { ...JSON.parse(first), id: ID, at: '2026-03-02T10:00:00.123Z', base: 'ab12', process: { pid: 7 } };
  writeFileSync(journal, [JSON.stringify(start), ...rest].join('\n'));
  expect(outgoingRun(project.store, run.id, secrets)).toMatchObject({
    key: 'a38615e3483875cc334807f8b85ea387',
    revision: rest.length,
  });
});

it('keeps the key of a 1.2 chain as it goes on', () => {
  const root = folderWith({ [`runs/${ID}/01-ba-agent.json`]: JSON.stringify(requirements({ task_summary: TASK })) });
  const key = 'ce4e3c9e4228e851352001a1c3e32ed6';
  expect(outgoingRun({ root, handoffDir: 'runs' }, ID, secrets)).toMatchObject({ key, revision: 1 });
  writeFiles(root, { [`runs/${ID}/04-review-agent.json`]: JSON.stringify(review()) });
  expect(outgoingRun({ root, handoffDir: 'runs' }, ID, secrets)).toMatchObject({ key, revision: 2 });
});

it('sends no part of a secret, even where the title ends in the middle of one', async () => {
  const project = calculator(pipeline('requirements') + NO_CHECKS);
  const run = await project.start(`${'x'.repeat(190)} q7Zk2Lm9Xw4Rt8Vb`);
  expect(outgoingRun(project.store, run.id, secrets)).toMatchObject({ summary: { title: `${'x'.repeat(190)} ***` } });
});

it("sends no path that has the user's name", async () => {
  const project = calculator(pipeline('requirements') + NO_CHECKS);
  const run = await project.start(`Fix ${join(project.root, 'a.js')} as in ${homedir()}/notes`);
  expect(outgoingRun(project.store, run.id, secrets)).toMatchObject({ summary: { title: 'Fix a.js as in ~/notes' } });
});
