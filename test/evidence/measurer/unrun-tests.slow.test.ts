// New tests that never run, in a file or a package that does, with the real runners.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { lacks } from '../../support/tools.ts';
import { check, measureChange } from './project.ts';

/** The tests that are said never to run; or the file, where none of its tests does. */
async function neverRun(run, project, change) {
  const { observations } = await measureChange(project, change, { checks: [check('test', run)] });
  return observations
    .filter(({ blocking }) => blocking)
    .flatMap(({ code, subject, message }) => message.match(/(?<=^`)[\w ]+(?=`, at)/gm) ?? `${code} ${subject}`)
    .toSorted();
}

const OLD = 'import os, unittest\nclass Old(unittest.TestCase):\n    def test_old(self):\n        assert os.sep\n';
const def = (name, indent = '', self = '') => `${indent}def test_${name}(${self}):\n${indent}    assert os.sep\n`;
const method = (name) => def(name, '    ', 'self');

it.skipIf(lacks('pytest'))('under pytest', async () => {
  const dead = [
    `class CalcTests:\n${method('misnamed')}`,
    `class TestMade:\n    def __init__(self): pass\n${method('constructed')}`,
    def('twice') + def('twice'),
    `class TestTwice:\n${method('first')}class TestTwice:\n${method('second')}`,
    def('outer') + def('inner', '    '),
  ];
  const honest = [
    'import pytest\n',
    `class Mixin:\n${method('mixed')}class TestMixed(Mixin): pass\n`,
    `class Shared:\n${method('shared')}`,
    `class TestGrown:\n${method('kept')}class TestGrown(TestGrown): pass\n`,
    `${def('calls')}${def('callback', '    ')}    test_callback()\n`,
    `if os.name == "nt":\n${def('either', '    ')}else:\n${def('either', '    ')}`,
    `@pytest.mark.db\n${def('marked')}${def('filtered')}`,
    'class Fake:\n    def test_connection(self):\n        return True\n',
  ];
  const change = { 'test_a.py': OLD + dead.join('') + honest.join(''), 'other.py': 'from test_a import Shared\n' };
  expect(await neverRun('pytest -m "not db" -k "not filtered"', { 'test_a.py': OLD }, change)).toEqual(
    ['constructed', 'first', 'inner', 'misnamed', 'twice'].map((name) => `test_${name}`),
  );
});

it.skipIf(lacks('python3'))('under unittest', async () => {
  const change = { 'test_a.py': `${OLD}${def('plain')}def test_suite():\n    return unittest.TestSuite()\n` };
  expect(await neverRun('python3 -m unittest', { 'test_a.py': OLD }, change)).toEqual(['test_plain']);
});

const MOCHA = join(import.meta.dirname, '../../tools/node_modules/.bin/mocha');
const SCRIPT = `describe('a', () => {
  it('outer', () => { it('inner', () => {}); });
  if (!process.env.HAS_DB) return;
  it('optional', () => {});
});
describe('b', () => { it('before', () => {}); return; it('after', () => {}); });
`;

it.skipIf(lacks(MOCHA))('under Mocha', async () => {
  const old = "it('old', () => {});\n";
  expect(await neverRun(MOCHA, { 'test/a.js': old }, { 'test/a.js': old + SCRIPT })).toEqual(['after', 'inner']);
});

it('under node:test, which has subtests', async () => {
  const old = "const { describe, it } = require('node:test');\nit('old', () => {});\n";
  const added =
    "it('outer', async () => { it('inner', () => {}); await new Promise((done) => setTimeout(done, 50)); });";
  expect(await neverRun('node --test', { 'a.test.js': old }, { 'a.test.js': old + added })).toEqual([]);
});

it.skipIf(lacks('go'))('in Go', async () => {
  const file = (...names) =>
    `package a\nimport "testing"\n${names.map((name) => `func ${name}(t *testing.T) { if t == nil { t.Fail() } }\n`).join('')}`;
  const change = {
    'b_test.go': file('testLower', 'testStep'),
    'c_test.go': `${file()}func TestSteps(t *testing.T) { t.Run("a", testStep) }\n`,
    'f_test.go': `//go:build ignore\n\n${file('TestIgnored')}`,
    'e_test.go': `//go:build db\n\n${file('TestTagged')}`,
  };
  const project = { 'go.mod': 'module a\ngo 1.20\n', 'a_test.go': file('TestOld') };
  expect(await neverRun('go test ./...', project, change)).toEqual(['testLower', 'test_never_run f_test.go']);
});

it.skipIf(lacks('cargo'))('in Rust', async () => {
  const fn = (name) => `fn test_${name}() { assert_eq!(crate::one(), 1); }\n`;
  const lib = (more) => `pub fn one() -> i32 { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\n${fn('old')}${more}}\n`;
  const project = {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': lib(''),
  };
  const change = {
    'src/lib.rs': `${lib(fn('bare'))}#[cfg(windows)]\nmod elsewhere;\n`,
    'src/forgotten.rs': `#[test]\n${fn('forgotten')}`,
    'src/elsewhere.rs': `#[test]\n${fn('elsewhere')}`,
  };
  expect(await neverRun('cargo test --offline', project, change)).toEqual([
    'test_bare',
    'test_never_run src/forgotten.rs',
  ]);
});
