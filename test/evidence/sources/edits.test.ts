import { expect, it } from 'vitest';
import { readEdits } from '../../../src/evidence/sources/edits.ts';

/** The files that count as the tests', of those that had these texts before and after. */
async function ofTests(files: Record<string, [string | null, string]>) {
  const version = (text) => (text === null ? null : { mode: '100644', blob: text });
  const changes = Object.entries(files).map(([path, [a, b]]) => ({ path, before: version(a), after: version(b) }));
  const edits = await readEdits(changes, new Set(), async (found) => found?.blob ?? '');
  return edits.tests.map(({ path }) => path);
}

it.each([
  ['package.json', '{"scripts":{"test":"node --require ./boot.js --test"}}', ['boot.js']],
  ['package.json', '{ "scripts": { "test:unit": "mocha -r ./boot" } }', ['boot.js']],
  ['.mocharc.yml', 'require: boot.js', ['boot.js']],
  ['jest.config.js', "module.exports = { setupFiles: ['<rootDir>/boot.js'] };", ['boot.js']],
  ['package.json', '{\n"test": "mocha",\n"start": "node --require ./boot.js ."\n}', []],
])('knows whether %s preloads a new file into the tests: %s', async (config, text, expected) => {
  expect(await ofTests({ [config]: ['', text], 'boot.js': [null, 'run();'] })).toEqual(expected);
});

it("knows a helper outside the tests' folders by its name and its assertions", async () => {
  const asserts = "require('node:assert').ok(a);";
  expect(
    await ofTests({
      'support/money.js': [asserts, ''],
      'support/format.js': ['format();', ''],
      'src/helpers/money.js': [asserts, ''],
      'money.js': [asserts, ''],
    }),
  ).toEqual(['support/money.js']);
});
