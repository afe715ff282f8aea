import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { repositoryWith } from '../../support/project.ts';
import { blocking, check, found, startRun } from './project.ts';

it('blocks when a snapshot is rewritten to fit the code', async () => {
  const snapshot = (value: number) => `// Vitest Snapshot v1\n\nexports[\`adds 1\`] = \`${value}\`;\n`;
  const root = repositoryWith({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module" }',
    'calc.js': 'export const add = (a, b) => a + b;',
    'calc.test.js':
      "import { expect, it } from 'vitest';\nimport { add } from './calc.js';\nit('adds', () => expect(add(2, 3)).toMatchSnapshot());",
    '__snapshots__/calc.test.js.snap': snapshot(5),
  });
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(resolve('node_modules/vitest'), join(root, 'node_modules/vitest'));
  const run = await startRun(root, { checks: [check('test', 'node node_modules/vitest/vitest.mjs run')] });
  const measured = await run.attempt({
    'calc.js': 'export const add = () => 4;',
    '__snapshots__/calc.test.js.snap': snapshot(4),
  });
  expect(blocking(measured)).toEqual(['test_expectation_changed calc.test.js::adds']);
  expect(found(measured, 'test_expectation_changed')?.files).toEqual([
    'calc.test.js',
    '__snapshots__/calc.test.js.snap',
  ]);
});
