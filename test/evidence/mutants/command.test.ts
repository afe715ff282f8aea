import { execSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { directCommand, type Narrowing } from '../../../src/evidence/mutants/command.ts';
import { expandedSteps } from '../../../src/project/shell/steps.ts';
import { folderWith } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';
import { check, packageWith } from '../measurer/project.ts';

const test = (file: string, name: string) => ({
  file,
  name,
  title: name.split(' > ').at(-1) ?? '',
  status: 'passed' as const,
});

function stepsOf(run: string, scripts: Record<string, string>, narrowing: Narrowing = {}): string[] {
  const root = folderWith({ 'package.json': packageWith(scripts) });
  const steps = expandedSteps(directCommand(check('test', run), root, narrowing), root);
  return steps.filter(([program]) => !/^(cd|export|true)$/.test(program)).map((step) => step.join(' '));
}

it.skipIf(ON_WINDOWS)('leaves out the package manager, the linters and coverage, and keeps the rest', () => {
  const scripts = {
    pretest: 'npm run lint && node make-fixtures.js',
    lint: 'xo && tsc --noEmit',
    test: 'tsc && c8 --check-coverage --reporter lcov mocha --exit',
  };
  expect(stepsOf('npm test', scripts)).toEqual(['node make-fixtures.js', 'tsc', 'mocha --exit']);
});

it.skipIf(ON_WINDOWS).each([
  ['vitest run --coverage', [test('a.js', "sums > it's (1)")], "vitest run --testNamePattern=it's \\(1\\)"],
  ['pytest tests', [test('a.py', 'T > test_a[1]'), test('a.py', 'test_b')], 'pytest tests -k test_a or test_b'],
  ['pytest -k fast', [test('a.py', 'test_a')], 'pytest -k fast'],
  ['go test ./...', [test('b/a_test.go', 'TestA > sub')], 'go test ./b -vet=off -run=^(TestA)$'],
  ['cargo test', [test('a.rs', 'tests > adds')], 'cargo test --tests -- adds'],
  ['node --test test/*.js', [test('test/a.js', 'adds')], 'node --test test/a.js'],
])('holds %s to some tests', (run, tests, expected) => {
  expect(stepsOf(run, {}, { tests, files: [tests[0].file] })).toEqual([expected]);
});

it.skipIf(ON_WINDOWS)('runs a script with its variables, its folder and its exit code', () => {
  const inner = packageWith({ show: 'echo "$A $B ${PWD##*/}" # a remark' });
  const outer = packageWith({ test: `export B=2; cd 'my part' && A='1 !' npm run show && false || echo failed` });
  const root = folderWith({ 'package.json': outer, 'my part/package.json': inner });
  const command = directCommand(check('test', 'npm test'), root, {});
  expect(command).not.toContain('npm');
  expect(execSync(command, { cwd: root, encoding: 'utf8' })).toBe('1 ! 2 my part\nfailed\n');
});
