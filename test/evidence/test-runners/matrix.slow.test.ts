// Every runner, at its oldest and its newest version, on the same small suite.
import { describe, expect, it } from 'vitest';
import { type Files, folderWith } from '../../support/project.ts';
import { lacks, toolSet } from '../../support/tools.ts';
import { messageOf, namesAtTop, run as runAsIs, statuses } from '../checks/running.ts';
import { projectOn } from './versions.ts';

interface Runner {
  /** It asks to stop at the first failure, where the runner can. */
  command: string;
  sets?: Parameters<typeof toolSet>[0][];
  /** Has the tests `red`, `green` and `later`, which is skipped, in the suite `cart`. */
  a: [string, string];
  /** Has the test `other`. */
  b: [string, string];
  /** Takes b's place, and does not load for want of `gone`. */
  broken: string;
  /** Takes b's place, and ends its process with exit code 0. */
  leaves: string;
  more?: Files;
  /** How a's tests are named. */
  name?: (title: string) => string;
  other?: string;
  /** Its own, whether observed or not. */
  leftOver?: RegExp;
  /** One file that does not load keeps all from running. */
  loadsAllFirst?: boolean;
}

function javascript(command: string, head: string, more: Partial<Runner> = {}): Runner {
  const tests = `test('red', () => { throw new Error('boom'); }); test('green', () => {}); test.skip('later', () => {});`;
  return {
    command,
    a: ['a.test.js', `${head}\ndescribe('cart', () => { ${tests} });`],
    b: ['b.test.js', `${head}\ntest('other', () => {});`],
    broken: `${head}\nrequire('./gone');`,
    leaves: `${head}\ntest('other', () => { process.exit(0); });`,
    ...more,
  };
}

function python(command: string, more: Partial<Runner> = {}, base = 'unittest'): Runner {
  const head = (name: string) => `import os, unittest, ${base}\nclass ${name}(${base}.TestCase):\n`;
  const tests = `    def test_0_red(self): self.fail("boom")
    def test_green(self): pass
    @unittest.skip("no")
    def test_later(self): pass\n`;
  return {
    command,
    a: ['test_a.py', head('cart') + tests],
    b: ['test_b.py', `${head('B')}    def test_other(self): pass\n`],
    broken: 'import gone\n',
    leaves: `${head('B')}    def test_other(self): os._exit(0)\n`,
    name: (title) => `cart > test_${title.replace('red', '0_red')}`,
    other: 'B > test_other',
    ...more,
  };
}

const AVA = `const test = require('ava').default ?? require('ava');`;
const PLAYWRIGHT = `import { test } from '@playwright/test'; const { describe } = test;`;
const DJANGO = {
  'manage.py': `import os, sys
if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    from django.core.management import execute_from_command_line
    execute_from_command_line(sys.argv)\n`,
  'settings.py': 'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
};
const tox = (command: string) => ({
  more: { 'tox.ini': `[tox]\nskipsdist = true\nenvlist = py\n[testenv]\nsitepackages = true\ncommands = ${command}\n` },
  leftOver: /^(\.tox|__pycache__)$/,
});
const go = (body: string) => `package shop\nimport ("testing"; "syscall")\nvar _ = syscall.Exit\n${body}\n`;

const RUNNERS: Runner[] = [
  javascript('node --test a.test.js b.test.js', `const { describe, it: test } = require('node:test');`, {
    sets: ['runners-newest'],
  }),
  javascript('vitest --globals --bail=1', ''),
  javascript('jest -i --bail', '', { sets: ['runners-oldest'] }),
  javascript('mocha --bail "*.test.js"', 'const test = it;', { loadsAllFirst: true }),
  javascript('ava --fail-fast --serial', AVA, {
    a: [
      'a.test.js',
      `${AVA} test('red', (t) => t.is('boom', 1)); test('green', (t) => t.pass()); test.skip('later', () => {});`,
    ],
    b: ['b.test.js', `${AVA} test('other', (t) => t.pass());`],
    name: (title) => title,
  }),
  javascript('bun run test', `import { describe, test } from 'bun:test';`, {
    sets: ['runners-oldest', 'managers-newest'],
    // Bun is the machine's, not one of the project's packages.
    more: { 'package.json': JSON.stringify({ scripts: { test: 'bun run unit', unit: 'bun test --bail 1' } }) },
  }),
  javascript('playwright test -x --workers 1', PLAYWRIGHT, {
    more: { 'package.json': '{ "type": "module" }', 'playwright.config.js': 'export default { maxFailures: 1 };' },
    broken: `import './gone.js';`,
    leftOver: /^test-results$/,
    loadsAllFirst: true,
  }),
  python('pytest -x -p no:cacheprovider'),
  python('python -m unittest -f'),
  python('python manage.py test --failfast', { more: DJANGO }, 'django.test'),
  python('tox', tox('python -m pytest -x -p no:cacheprovider')),
  {
    command: 'go test -failfast ./...',
    sets: ['runners-oldest'],
    more: { 'go.mod': 'module example.com/shop\ngo 1.20\n' },
    a: [
      'a_test.go',
      go(
        `func Test_red(t *testing.T) { t.Fatal("boom") }\nfunc Test_green(t *testing.T) {}\nfunc Test_later(t *testing.T) { t.Skip() }`,
      ),
    ],
    b: ['b/b_test.go', go('func Test_other(t *testing.T) {}')],
    broken: go('func Test_other(t *testing.T) { gone() }'),
    leaves: go('func Test_other(t *testing.T) { syscall.Exit(0) }'),
    name: (title) => `Test_${title}`,
    other: 'Test_other',
  },
];

const CASES = RUNNERS.flatMap((runner) =>
  (runner.sets ?? (['runners-oldest', 'runners-newest'] as const)).map((set) => ({ ...runner, set })),
);

describe.each(CASES)('$command, of $set', ({ command, set, a, b, more, ...runner }) => {
  const tools = toolSet(set);
  const project = (text = b[1]) =>
    projectOn(tools, { [a[0]]: a[1], [b[0]]: text, ...more }, { hasPackages: !command.startsWith('bun') });
  const name = runner.name ?? ((title) => `cart > ${title}`);
  const ofA = {
    [`${a[0]}::${name('red')}`]: 'failed',
    [`${a[0]}::${name('green')}`]: 'passed',
    [`${a[0]}::${name('later')}`]: 'skipped',
  };
  const ofB = { [`${b[0]}::${runner.other ?? 'other'}`]: 'passed' };

  it.skipIf(tools.isLacking)('lists every test past a red one, leaves no file, and runs one file alone', async () => {
    const { root, run } = project();
    const before = namesAtTop(root);
    const whole = await run(command);
    expect(statuses(whole)).toEqual({ ...ofA, ...ofB });
    expect(whole.tests?.find(({ status }) => status === 'failed')?.message).toContain('boom');
    expect([whole.outcome, whole.incomplete, whole.output]).toEqual([
      'failed',
      undefined,
      expect.stringContaining('boom'),
    ]);
    expect(whole.exitCode).not.toBe(0);
    expect(namesAtTop(root).filter((file) => !runner.leftOver?.test(file))).toEqual(before);

    const one = await run(command, { files: [b[0]] });
    expect([one.outcome, one.whole, statuses(one)]).toEqual(['passed', false, ofB]);
  });

  it.skipIf(tools.isLacking)('names a file that does not load', async () => {
    const result = await project(runner.broken).run(command);
    expect(result.unloaded).toEqual([{ file: b[0], message: expect.stringContaining('gone') }]);
    expect([statuses(result), result.incomplete !== undefined]).toEqual(
      runner.loadsAllFirst ? [{}, true] : [ofA, false],
    );
  });

  it.skipIf(tools.isLacking)('does not pass a test that ends its process', async () => {
    const result = await project(runner.leaves).run(command, { files: [b[0]] });
    expect([result.outcome, result.tests]).toEqual(['failed', expect.any(Array)]);
  });
});

it.skipIf(lacks('python3'))('does not say that no test ran, of a runner that ran out of sight', async () => {
  const result = await runAsIs(folderWith(Object.fromEntries([python('').a])), 'python3 -E -m unittest');
  expect([result.outcome, result.tests, result.incomplete]).toEqual(['failed', null, undefined]);
});

describe.each(['runners-oldest', 'runners-newest'] as const)('of %s', (set) => {
  const tools = toolSet(set);

  it.skipIf(tools.isLacking)('Django runs in parallel', async () => {
    const { a, b } = python('', {}, 'django.test');
    const { run } = projectOn(tools, { ...DJANGO, [a[0]]: a[1], [b[0]]: b[1] });
    const command = 'python manage.py test --parallel 2 --failfast';
    const whole = await run(command);
    expect(Object.values(statuses(whole))).toEqual(['failed', 'passed', 'skipped', 'passed']);
    expect(statuses(await run(command, { files: [b[0]] }))).toEqual({ 'test_b.py::B > test_other': 'passed' });
  });

  it.skipIf(tools.isLacking)('unittest gives each test one result, from a script and in each env of tox', async () => {
    const { run } = projectOn(tools, {
      'tox.ini': '[tox]\nskipsdist = true\nenvlist = a, b\n[testenv]\ncommands = python test_a.py Kinds.test_xfail\n',
      'lib/sitecustomize.py': 'import builtins\nbuiltins.OWN = 1\n',
      'test_a.py': `import os, unittest
class Db(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise RuntimeError("no db")
    def test_query(self): pass
class Kinds(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): assert "TOX_ENV_NAME" in os.environ
    @unittest.expectedFailure
    def test_xfail(self): self.fail()
    @unittest.expectedFailure
    def test_xpass(self): pass
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n): self.assertEqual(n, 2)
    def test_environment(self): self.assertEqual((OWN, os.environ["PYTHONPATH"]), (1, "lib"))
    def test_starts_a_suite(self): unittest.TestSuite([Kinds("test_sub")])(unittest.TestResult())
unittest.main()\n`,
    });
    const result = await run('PYTHONPATH=lib python test_a.py');
    expect(statuses(result)).toEqual({
      'test_a.py::Db > test_query': 'failed',
      'test_a.py::Kinds > test_xfail': 'skipped',
      'test_a.py::Kinds > test_xpass': 'failed',
      'test_a.py::Kinds > test_sub': 'failed',
      'test_a.py::Kinds > test_environment': 'passed',
      'test_a.py::Kinds > test_starts_a_suite': 'passed',
      'test_a.py::tearDownClass (__main__.Kinds)': 'failed',
    });
    expect([messageOf(result, 'test_query'), result.incomplete]).toEqual(['RuntimeError: no db', undefined]);
    expect(Object.keys(statuses(await run('tox -p all')))).toEqual([
      'test_a.py::Kinds > test_xfail',
      'test_a.py::Kinds > test_xfail (2)',
    ]);
  });

  it.skipIf(tools.isLacking)('Playwright counts retries once, and says what a serial group left out', async () => {
    const result = await projectOn(tools, {
      'a.spec.ts': `import { test } from '@playwright/test';
        test('flaky', ({}, { retry }) => { if (retry === 0) throw new Error('once'); });
        test('known', () => { test.fail(); throw new Error('known'); });
        test('unfit', () => { test.skip(); });
        test.describe.serial('steps', () => { test('one', () => { throw new Error('red'); }); test('two', () => {}); });`,
    }).run('playwright test --retries 1');
    expect(statuses(result)).toEqual({
      'a.spec.ts::flaky': 'passed',
      'a.spec.ts::known': 'skipped',
      'a.spec.ts::unfit': 'skipped',
      'a.spec.ts::steps > one': 'failed',
    });
    expect(result.incomplete).toBe('Playwright left 1 test not run.');
  });

  it.skipIf(tools.isLacking)('AVA knows expected failures, and what a hook kept from running', async () => {
    const result = await projectOn(tools, {
      'a.test.js': `${AVA} test.failing('known', (t) => t.fail()); test.todo('todo');`,
      'b.test.js': `${AVA} test.before('db', () => { throw new Error('no db'); }); test('query', (t) => t.pass());`,
    }).run('ava');
    expect(statuses(result)).toEqual({
      'a.test.js::known': 'skipped',
      'a.test.js::todo': 'skipped',
      'b.test.js::db': 'failed',
    });
    expect(result.incomplete).toBe('AVA left 1 test not run.');
  });

  it.skipIf(tools.isLacking || lacks('cargo'))('nextest is read past a red test, a crash and a retry', async () => {
    const files = {
      'Cargo.toml': '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': 'mod cart;',
      'src/cart.rs': `#[test] fn aborts() { std::process::abort() }
        #[test] fn flaky() { std::fs::create_dir("target/tried").unwrap_err(); }
        #[test] #[ignore] fn later() {}
        #[test] fn red() { assert_eq!(1, 2); }`,
      'tests/api.rs': '#[test] fn talks() {}',
    };
    const result = await projectOn(tools, files).run('cargo nextest run --max-fail 1 --retries 1 -j 1');
    expect(statuses(result)).toEqual({
      'src/cart.rs::cart > aborts': 'failed',
      'src/cart.rs::cart > flaky': 'passed',
      'src/cart.rs::cart > later': 'skipped',
      'src/cart.rs::cart > red': 'failed',
      'tests/api.rs::talks': 'passed',
    });
    expect(messageOf(result, 'red')).toMatch(/^panicked at src\/cart.rs:4.*\n.*left == right/);
    expect([result.exitCode, result.incomplete]).toEqual([100, undefined]);

    const broken = await projectOn(tools, { ...files, 'src/cart.rs': 'fn f() { gone() }' }).run('cargo nextest run');
    expect(broken.unloaded).toEqual([{ file: 'src/cart.rs', message: expect.stringContaining('`gone`') }]);
  });
});
