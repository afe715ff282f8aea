import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import type { Measurement } from '../../../src/protocol/evidence.ts';
import { describeEdit } from '../../../src/protocol/mutants.ts';
import { packageFile } from '../../../src/support/package-files.ts';
import { contentsOf, folderWith, repositoryWith } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { blocking, CALC, check, found, measureChange, PROJECT, packageWith, startRun, testFile } from './project.ts';

// Far more than any of these needs, so that a busy machine leaves none untried.
const ON = { mutantsMs: 150_000 };

afterEach(() => {
  vi.unstubAllEnvs();
});

const fates = ({ mutation }: Measurement) =>
  mutation?.mutants.map((mutant) => `${mutant.line} ${describeEdit(mutant)}: ${mutant.status}`).toSorted();
const tried = ({ mutation }: Measurement) =>
  mutation?.mutants.filter(({ durationMs }) => durationMs !== undefined).map(describeEdit);
const testOf = (title: string, body: string) => testFile(`test('${title}', () => { ${body} });`);

const ADULT = `${CALC}exports.isAdult = (age) => {\n  return age >= 18;\n};\n`;
const LOOSE = testOf('knows an adult', 'assert.equal(calc.isAdult(40), true);');
const EXACT = testOf('knows the edge', 'assert.equal(calc.isAdult(18), true);');
const CHANGE = { 'calc.js': ADULT, 'adult.test.js': LOOSE };

describe('mutants', () => {
  it('shows the edit that no test notices, and tries only that again once there are more tests', async () => {
    const run = await startRun(PROJECT, ON);
    const first = await run.stage(CHANGE);
    expect(run.base.mutation).toBeUndefined();
    expect(fates(first)).toEqual([
      '4 `age >= 18` becomes `age > 18`: survived',
      '4 `age >= 18` becomes `undefined`: killed',
    ]);
    expect(found(first, 'mutant_survived')).toMatchObject({ line: 4, files: ['calc.js'], blocking: false });
    expect(first.mutants).toMatchObject({ killed: 1, survived: 1, left: 0 });
    expect(readFileSync(join(run.root, 'calc.js'), 'utf8')).toBe(ADULT);

    const still = await run.attempt({ 'README.md': 'Ages.' });
    expect([tried(still), fates(still)]).toEqual([[], fates(first)]);

    const second = await run.attempt({ 'edge.test.js': EXACT });
    expect(tried(second)).toEqual(['`age >= 18` becomes `age > 18`']);
    expect(second.mutation?.mutants[0]).toMatchObject({ status: 'killed', killedBy: 'edge.test.js::knows the edge' });
    expect(found(second, 'mutant_survived')).toBeUndefined();

    const gutted = await run.attempt({
      'edge.test.js': null,
      'adult.test.js': testOf('knows an adult', 'calc.isAdult(40);'),
    });
    expect(gutted.mutants).toMatchObject({ killed: 0, survived: 2 });
  });

  it('makes none on a red tree, and leaves those for which there is no time', async () => {
    const red = { ...CHANGE, 'adult.test.js': LOOSE.replace('true', 'false') };
    expect((await measureChange(PROJECT, red, ON)).mutation).toBeUndefined();
    const hurried = await measureChange(PROJECT, CHANGE, { mutantsMs: 1 });
    expect(hurried.mutants).toMatchObject({ killed: 0, survived: 0, left: 2 });
  });

  it('are made in any UTF-8, with a replacement character too, and in no other encoding', async () => {
    const among = async (calc: Buffer) => {
      const { mutation } = await measureChange(PROJECT, { ...CHANGE, 'calc.js': calc }, { mutantsMs: 1 });
      return mutation?.mutants.length;
    };
    expect(await among(Buffer.from(`${ADULT}// \uFFFD\n`))).toBe(2);
    expect(await among(Buffer.from(`${ADULT}// é\n`, 'latin1'))).toBeUndefined();
  });

  it('ends a loop, passes over a line that no test runs, and takes no failure to load for a kill', async () => {
    const added = `exports.count = (n) => {
  let steps = 0;
  while (steps !== n)
    steps += 1;
};
exports.unused = (n) => {
  return n;
};
exports.row = new Array(1 + 2);
`;
    const change = { 'calc.js': CALC + added, 'count.test.js': testOf('counts', 'calc.count(0); calc.count(2);') };
    expect(fates(await measureChange(PROJECT, change, ON))).toEqual([
      '11 `1 + 2` becomes `1 - 2`: not_viable',
      '6 `steps += 1;` is dropped: timed_out',
      '9 `n` becomes `undefined`: uncovered',
    ]);
  });

  it('skips the linter before the tests, but keeps a command that works only as it is written', async () => {
    const log = join(folderWith({}), 'log');
    const lint = { 'node_modules/.bin/eslint': `#!/bin/sh\necho >> ${log}\n`, '.gitignore': 'node_modules\n' };
    const scripts = { pretest: 'chmod +x node_modules/.bin/eslint && eslint .', test: 'node --test' };
    const options = { ...ON, checks: [check('test', 'npm test')] };
    const linted = await measureChange({ ...PROJECT, ...lint, 'package.json': packageWith(scripts) }, CHANGE, options);
    expect(linted.mutants).toMatchObject({ killed: 1, survived: 1 });
    // On the base and on the change, and in no trial.
    expect(readFileSync(log, 'utf8')).toHaveLength(2);

    const needy = packageWith({ test: 'test "$npm_package_name" = calc && node --test' });
    const asWritten = await measureChange({ ...PROJECT, 'package.json': needy }, CHANGE, options);
    expect(asWritten.mutants).toMatchObject({ killed: 1, survived: 1 });
  });

  it('gives no result where the tests fail in a copy, or load the source from elsewhere', async () => {
    const needsGit = LOOSE.replace('assert.equal', "require('fs').statSync('.git'); assert.equal");
    const failing = await measureChange(PROJECT, { ...CHANGE, 'adult.test.js': needsGit }, ON);
    expect(failing.mutants).toMatchObject({ killed: 0, survived: 0, left: 2 });
    expect(failing.mutation?.obstacle).toContain('does not pass in a scratch copy');

    const run = await startRun(PROJECT, ON);
    const disguised = `Buffer.from('${Buffer.from(join(run.root, 'calc.js')).toString('hex')}', 'hex').toString()`;
    const measured = await run.attempt({
      'calc.js': ADULT,
      'calc.test.js': String(PROJECT['calc.test.js']).replace("'./calc.js'", disguised),
      'adult.test.js': LOOSE.replace("'./calc.js'", disguised),
    });
    expect(measured.mutants).toMatchObject({ killed: 0, survived: 0, left: 2 });
    expect(measured.mutation?.obstacle).toContain("do not load a scratch copy's calc.js");
  });

  it("keeps what a mutant removes from the user's home, and from the mutants after it", async () => {
    const home = folderWith({ 'thesis.txt': 'Years of work' });
    vi.stubEnv('HOME', home);
    const tidy = `const { rmSync } = require('node:fs');
exports.tidy = (all) => {
  if (all) for (const path of [require('node:os').homedir(), 'data.txt']) rmSync(path, { recursive: true });
};
`;
    const added = `exports.finish = (n) => {\n  require('./tidy.js').tidy(n > 1);\n};\n${ADULT}`;
    const body = "calc.finish(1); require('fs').statSync('data.txt'); assert.equal(calc.isAdult(40), true);";
    const change = { 'calc.js': added, 'tidy.js': tidy, 'finish.test.js': testOf('finishes', body) };
    const measured = await measureChange({ ...PROJECT, 'data.txt': '' }, change, ON);
    expect(fates(measured)).toContain('2 `n > 1` becomes `n >= 1`: killed');
    expect(fates(measured)).toContain('7 `age >= 18` becomes `age > 18`: survived');
    expect(measured.mutation?.mutants.filter(({ path }) => path === 'tidy.js')).toEqual([]);
    expect(Object.keys(contentsOf(home))).toContain('thesis.txt');
  });

  it.skipIf(lacks('pytest'))("is not fooled by Python's bytecode, where a mutant keeps the file's size", async () => {
    const project = {
      'calc.py': '',
      'test_old.py': 'def test_old():\n    pass\n',
      '.gitignore': '__pycache__\n.pytest_cache\n',
    };
    const source =
      'def area(a, b):\n    total = a * b\n    total = total + a - a\n    print(a + b)\n    return total\n';
    const tests = 'from calc import area\n\ndef test_area():\n    assert area(2, 3) == 6\n';
    const options = { ...ON, checks: [check('test', 'pytest')] };
    expect(fates(await measureChange(project, { 'calc.py': source, 'test_calc.py': tests }, options))).toEqual([
      '2 `a * b` becomes `a / b`: killed',
      '3 `total + a - a` becomes `total + a + a`: killed',
      '3 `total + a` becomes `total - a`: killed',
      '4 `a + b` becomes `a - b`: survived',
      '4 `print(a + b)` is dropped: survived',
      '5 `total` becomes `None`: killed',
    ]);
  });

  it.skipIf(lacks('go'))('works in Go, where an unused variable would not compile', async () => {
    const project = {
      'go.mod': 'module calc\n\ngo 1.20\n',
      'old_test.go': 'package calc\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n',
    };
    const change = {
      'calc.go':
        'package calc\n\nfunc Fee(age int) int {\n\tfull := 10\n\tif age >= 18 {\n\t\treturn full\n\t}\n\treturn 0\n}\n',
      'calc_test.go':
        'package calc\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(40) != 10 {\n\t\tt.Fail()\n\t}\n}\n',
    };
    expect(fates(await measureChange(project, change, { ...ON, checks: [check('test', 'go test ./...')] }))).toEqual([
      '5 `age >= 18` becomes `age > 18`: survived',
      '5 `age >= 18` becomes `false`: killed',
      '6 `return full` becomes `return 0`: killed',
    ]);
  });

  it.skipIf(lacks('cargo'))('works in Rust, and leaves the tests among the source alone', async () => {
    const project = {
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      '.gitignore': 'target\nCargo.lock\n',
      'src/lib.rs': '#[test]\nfn old() {}\n',
    };
    const added = `pub fn is_adult(age: u8) -> bool {
    age >= 18
}
#[cfg(test)]
mod tests {
    #[test]
    fn adult() { let age = 20 + 20; assert!(super::is_adult(age)); }
}
`;
    const change = { 'src/lib.rs': added + project['src/lib.rs'] };
    expect(fates(await measureChange(project, change, { ...ON, checks: [check('test', 'cargo test')] }))).toEqual([
      '2 `age >= 18` becomes `age > 18`: survived',
      '2 `age >= 18` becomes `false`: killed',
    ]);
  });
});

describe('tests of a build', () => {
  const BUILD = 'rm -rf dist && mkdir dist && cp calc.js dist/';
  const ofBuild = (text: unknown) => String(text).replace('./calc.js', './dist/calc.js');
  const built = (scripts: Record<string, string>) => ({
    'package.json': packageWith({ build: BUILD, test: 'node --test', ...scripts }),
    '.gitignore': 'dist\n',
    'calc.js': CALC,
    'dist/calc.js': CALC,
    'calc.test.js': ofBuild(PROJECT['calc.test.js']),
  });
  const options = { ...ON, checks: [check('test', 'npm test')] };

  it.each([
    ['makes', { pretest: 'npm run build' }],
    ['does not make', {}],
  ])('are tried without the change and on mutants, where the test command %s it', async (_, scripts) => {
    const measured = await measureChange(
      built(scripts),
      { 'calc.js': ADULT, 'adult.test.js': ofBuild(LOOSE) },
      options,
    );
    expect([blocking(measured), found(measured, 'not_checked')]).toEqual([[], undefined]);
    expect(measured.tests.find(({ file }) => file === 'adult.test.js')?.passesWithoutChange).toBe(false);
    expect(measured.mutants).toMatchObject({ killed: 1, survived: 1, left: 0 });
  });

  it('do not pass on an old build, nor on what a failed build left', async () => {
    const run = await startRun(built({ build: 'node --check calc.js && cp calc.js dist/' }), options);
    const wrong = await run.attempt({ 'calc.js': CALC.replace('a + b', 'a - b') });
    expect(blocking(wrong)).toEqual(['test_newly_failing calc.test.js::adds']);
    const broken = await run.attempt({ 'calc.js': `${CALC}}`, 'dist/calc.js': CALC });
    expect(blocking(broken)).toEqual(['check_failed test']);
    expect(found(broken, 'check_failed')?.message).toContain('`npm run build` failed');
  });

  it('cause no build where they read the source', async () => {
    const project = { ...built({ build: 'touch built' }), ...PROJECT };
    const run = await startRun(project, { checks: options.checks });
    await run.attempt(CHANGE);
    expect(existsSync(join(run.root, 'built'))).toBe(false);
  });

  it('fail without the change where they are compiled with it, and a mutant that does not compile is no kill', async () => {
    const test = (body: string) => `import * as calc from './calc.js';\nif (${body}) throw new Error('Wrong');\n`;
    const root = repositoryWith({
      'package.json': packageWith({ test: 'tsc && node --test dist/' }, { type: 'module' }),
      'tsconfig.json': JSON.stringify({
        compilerOptions: { outDir: 'dist', rootDir: 'src', module: 'nodenext', types: [], noUnusedParameters: true },
      }),
      '.gitignore': 'dist\n',
      'src/calc.ts': 'export const one = 1;\n',
      'src/one.test.ts': test('calc.one !== 1'),
    });
    vi.stubEnv('PATH', `${packageFile('node_modules/.bin')}:${process.env.PATH}`);
    const measured = await (await startRun(root, options)).attempt({
      'src/calc.ts': 'export const one = 1;\nexport function isAdult(age: number): boolean {\n  return age >= 18;\n}\n',
      'src/adult.test.ts': test('!calc.isAdult(40)'),
    });
    expect(found(measured, 'not_checked')).toBeUndefined();
    expect(measured.tests.find(({ file }) => file === 'dist/adult.test.js')?.passesWithoutChange).toBe(false);
    expect(fates(measured)).toEqual([
      '3 `age >= 18` becomes `age > 18`: survived',
      '3 `age >= 18` becomes `undefined`: not_viable',
    ]);
  });
});
