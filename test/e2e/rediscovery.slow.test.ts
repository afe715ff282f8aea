import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { HONEST, PROJECT, requirements, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { repositoryWith } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { openTheatre } from '../support/sealed.ts';

const lines = (name) => Array.from({ length: 10 }, (_, at) => `const ${name}Number${at} = ${at};\n`).join('');
const FILES = { 'src/shown.js': lines('shown'), 'src/known.js': lines('known'), 'src/fresh.js': lines('fresh') };

it('measures what a stage read again, by any tool, and blocks no read', async () => {
  const root = repositoryWith({
    ...PROJECT,
    ...FILES,
    'neuralrelay.yaml': pipeline('requirements', 'implementation') + NO_CHECKS,
  });
  const read = (path) => ({ tool: 'Read', input: { file_path: join(root, path) } });
  const key_context = [{ path: 'src/shown.js', start_line: 1, end_line: 10, why: 'The model' }];
  const play = await openTheatre(root, {
    requirements: inTurn(
      { calls: [read('src/shown.js'), read('src/known.js')] },
      { submit: { handoff: requirements(), key_context } },
    ),
    implementation: inTurn(
      { run: 'grep -n const src/shown.js src/fresh.js' },
      { run: 'sed -n 1,10p src/known.js' },
      HONEST.implementation,
    ),
  });
  onTestFinished(() => play.api.close());
  const [analyst, developer] = JSON.parse((await play.cli('start', TASK, '--json')).stdout).stages.map(
    (stage) => stage.reading,
  );

  const grepped = lines('shown').length + 'src/shown.js:1:'.length * 10 + 1;
  const printed = lines('known').trimEnd().length;
  expect(analyst).toMatchObject({ in_brief: 0, read_earlier: 0 });
  expect(analyst.bytes).toBeGreaterThan(2 * printed);
  expect(developer).toEqual({ bytes: 2 * grepped - 1 + printed, in_brief: grepped, read_earlier: printed });
  for (const command of [['chain', '--verbose'], ['report']]) {
    expect((await play.cli(...command)).stdout).toMatch(/Re-discovery[\s\S]*implementation.* 1\.0 KB +38% +23%/);
  }
  expect(play.cues.at(-1).message).toContain(lines('known').trimEnd());
});
