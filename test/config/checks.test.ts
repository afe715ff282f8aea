import { expect, it } from 'vitest';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../../src/protocol/plan.ts';
import { config, planOf, problemsOf } from './load.ts';

const project = (checks: string) => ({ ...config(`checks: ${checks}`), 'packages/web/a.js': '' });

it('reads the short and the long form', () => {
  const { checks } = planOf(
    project(`
  test:unit: npm test
  web:
    run: npx vitest
    cwd: .\\packages\\web\\
    paths:
      - packages\\web
      - ./lib/
      - **/*.ts
      - '!docs/**'
    junit: out\\junit.xml
    coverage: ../../coverage/*.info
    timeout: 2m`),
  );
  expect(checks).toStrictEqual([
    { name: 'test:unit', run: 'npm test', cwd: '.', paths: [], timeoutMs: DEFAULT_CHECK_TIMEOUT_MS },
    {
      name: 'web',
      run: 'npx vitest',
      cwd: 'packages/web',
      paths: ['packages/web/**', 'lib/**', '**/*.ts', '!docs/**'],
      junit: 'out/junit.xml',
      coverage: '../../coverage/*.info',
      timeoutMs: 120_000,
    },
  ]);
});

it.each(['{}', '[]', 'false', 'None'])('runs no checks with "checks: %s"', (text) => {
  expect(planOf(project(text)).checks).toEqual([]);
});

it.each(['', '~', 'auto'])('detects the checks with "checks: %s"', (text) => {
  expect(planOf(project(text)).checks).toBeNull();
});

it('takes a quoted word for a command', () => {
  expect(planOf(project('{ test: "true" }')).checks?.[0]?.run).toBe('true');
});

it.each([
  ['npm test', /expected "name: command" lines/],
  ['{ lint: true }', /lint: expected a command such as npm test, got "true"/],
  ['{ lint: }', /lint: expected a command such as npm test, got nothing/],
  ['{ test: [npm, test] }', /test: expected a command, got a list/],
  ['\n  todo: ! grep -r TODO src', /cannot start with a bare "!"/],
  ['\n  test: pytest -k “not slow”', /straight quotes/],
  ['{ test: "make \\e[2J" }', /without control characters/],
  ['{ ../up: make }', /expected a name of/],
  ['{ test: { cwd: packages } }', /"run" is missing/],
  ['{ test: { run: make, timout: 1m } }', /Did you mean "timeout"/],
  ['{ test: { run: make, cwd: packages/wbe } }', /a folder that exists.*Did you mean "packages\/web"/],
  ['{ test: { run: make, cwd: .. } }', /cwd: ".." is outside the project/],
  ['{ test: { run: make, cwd: "packages\\test" } }', /control character.*write \/ instead/],
  ['{ test: { run: make, cwd: packages, junit: ../../a.xml } }', /junit: .* is outside the project/],
  ['{ test: { run: make, coverage: true } }', /coverage: expected a path, got "true"/],
  ['{ test: { run: make, paths: "src/**, test/**" } }', /Write several as a list/],
])('refuses "checks: %s"', (text, message) => {
  expect(problemsOf(project(text))).toEqual([expect.stringMatching(message)]);
});
