// The external runner, through the CLI, with no client and no key.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { development, PROJECT, review, SOURCE, TASK, UNIT_TEST } from '../support/calculator.ts';
import { repositoryWith, writeFiles } from '../support/project.ts';
import { NODE_TEST, pipeline } from '../support/runs.ts';
import { launchCli, sealedEnv } from '../support/sealed.ts';

it('hands each stage out in files, and checks what comes back like any submission', async () => {
  const cwd = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': pipeline('implementation', 'review') + NODE_TEST });
  const env = sealedEnv({ NEURALRELAY_CLAUDE: 'no-such-claude' });
  const cli = async (args, stdin) => {
    const { code, stdout, stderr } = await launchCli([...args, '--json'], { cwd, env, stdin }).finished;
    return { code, stderr, ...JSON.parse(stdout) };
  };
  const read = (path) => readFileSync(join(cwd, path), 'utf8');

  const first = await cli(['start', TASK, '--runner', 'external']);
  expect(first).toMatchObject({ code: 3, reason: { code: 'submission_required' } });
  expect(read(first.handout.instructions)).toContain('You are the developer');
  expect(read(first.handout.messages[0])).toContain(TASK);
  expect(JSON.parse(read(first.handout.schema)).properties.handoff.required).toContain('coverage_gaps');
  expect((await cli(['resume'])).handout).toEqual(first.handout);

  writeFiles(cwd, {
    ...UNIT_TEST,
    'src/double.js': 'exports.double = (n) => n * 3;\n',
    'answer.json': '{\n  "handoff": {,\n}',
  });
  const broken = await cli(['resume', '--submission', 'answer.json']);
  expect([broken.code, broken.stderr]).toEqual([2, expect.stringMatching(/answer.json:2:\d+: not valid JSON/)]);

  const asPasted = `\ufeff\`\`\`json\r\n${JSON.stringify({ handoff: development() })}\r\n\`\`\`\r\n`;
  writeFiles(cwd, { 'answer.json': Buffer.from(asPasted, 'utf16le') });
  const returned = await cli(['resume', '--submission', 'answer.json']);
  expect(read(returned.handout.messages[1])).toContain('test_newly_failing: test/double.test.js::doubles two');

  await cli(['stop']);
  writeFiles(cwd, SOURCE);
  await cli(['resume']);
  const second = await cli(['resume', '--submission', 'answer.json']);
  expect(read(second.handout.messages[0])).toContain('n * 2');

  writeFiles(cwd, { 'notes.txt': 'A reviewer only reads, so this is not its work.' });
  const run = await cli(['resume', '--submission', '-'], JSON.stringify({ handoff: review() }));
  expect(run).toMatchObject({
    code: 0,
    status: 'approved',
    handout: null,
    stages: [{ reading: null }, { reading: null }],
  });
  expect(run.files_changed.map(({ path }) => path)).toEqual(['src/double.js', 'test/double.test.js']);
  expect((await cli(['resume', '--submission', 'answer.json'])).stderr).toContain('not waiting for a submission');
});
