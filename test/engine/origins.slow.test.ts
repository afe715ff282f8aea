// Where a package or a module loads whole or not at all, the developer's own tests keep it from loading on the base.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commitMessage } from '../../src/engine/worktree/message.ts';
import { chainDocument } from '../../src/views/chain/run-chain.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { ADD, bug, development, HONEST, PROJECT, passAll, testFile, testing } from '../support/calculator.ts';
import { repositoryWith } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { pipeline } from '../support/runs.ts';
import { lacks } from '../support/tools.ts';
import { PLAIN } from '../views/runs.ts';

const go = (name, wrong) => `\nfunc Test${name}(t *testing.T) {\n\tif ${wrong} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const python = (name, right) => `\n\ndef Test${name}():\n    assert ${right}\n`.replace('Test', 'test_');
const rust = (name, right) => `\n    #[test]\n    fn ${name.toLowerCase()}() {\n        assert!(${right});\n    }\n`;

/** `sign` is wrong below zero from the start. The change breaks it at zero, and adds `twice`, which is wrong for 3. */
const LANGUAGES = {
  go: {
    program: 'go',
    files: { 'go.mod': 'module example.com/n\n\ngo 1.21\n' },
    check: 'go test ./...',
    file: 'n_test.go',
    write: (zero, tests) => ({
      'n.go': `package n\n\nfunc Sign(n int) int {\n\tif n == 0 {\n\t\treturn ${zero}\n\t}\n\treturn 1\n}\n${tests.length > 1 ? '\nfunc Twice(n int) int { return n * n }\n' : ''}`,
      'n_test.go': `package n\n\nimport "testing"\n${tests.map(([name, call, value]) => go(name, `${call[0].toUpperCase()}${call.slice(1)} != ${value}`)).join('')}`,
    }),
    title: (name) => `Test${name}`,
  },
  python: {
    program: 'pytest',
    files: { '.gitignore': '__pycache__\n' },
    check: 'python -m pytest',
    file: 'test_n.py',
    write: (zero, tests) => ({
      'n.py': `def sign(n):\n    return ${zero} if n == 0 else 1\n${tests.length > 1 ? '\n\ndef twice(n):\n    return n * n\n' : ''}`,
      'test_n.py': `from n import sign${tests.length > 1 ? ', twice' : ''}\n${tests.map(([name, call, value]) => python(name, `${call} == ${value}`)).join('')}`,
    }),
    title: (name) => `test_${name}`,
  },
  rust: {
    program: 'cargo',
    files: {
      'Cargo.toml': '[package]\nname = "n"\nversion = "0.1.0"\nedition = "2021"\n',
      '.gitignore': 'target\nCargo.lock\n',
    },
    check: 'cargo test --lib',
    file: 'src/lib.rs',
    write: (zero, tests) => ({
      'src/lib.rs': `pub fn sign(n: i32) -> i32 {\n    if n == 0 { ${zero} } else { 1 }\n}\n${tests.length > 1 ? '\npub fn twice(n: i32) -> i32 {\n    n * n\n}\n' : ''}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.map(([name, call, value]) => rust(name, `${call} == ${value}`)).join('')}}\n`,
    }),
    title: (name) => name.toLowerCase(),
  },
};

const OWN = [['One', 'sign(1)', 1]];
const DEVELOPED = [...OWN, ['Two', 'twice(2)', 4]];
const RED = [
  ['Zero', 'sign(0)', 0],
  ['Below', 'sign(-1)', -1],
  ['Three', 'twice(3)', 6],
];

for (const [language, { program, files, check, file, write, title }] of Object.entries(LANGUAGES)) {
  it.skipIf(lacks(program))(`tells a regression from an old bug and a new one, in ${language}`, async () => {
    const config = `${pipeline('implementation', 'testing')}checks:\n  test: ${check}\n`;
    const named = {
      files_changed: [],
      functions_added: [],
      unit_tests_written: { count: 0, passing: 0, files: [], summary: '' },
    };
    const bugs_found = RED.map(([name]) =>
      bug({ severity: 'low', description: `It is wrong at ${name}`, tests: [title(name)] }),
    );
    const play = rehearse(repositoryWith({ ...files, ...write(0, OWN), 'neuralrelay.yaml': config }), {
      ...HONEST,
      implementation: () => ({ write: write(1, DEVELOPED), submit: { handoff: development(named) } }),
      testing: (cue) => ({
        write: write(1, [...DEVELOPED, ...RED]),
        submit: { handoff: testing({ bugs_found }), outcomes: passAll(cue) },
      }),
    });
    const run = await play.start('Add twice', { quick: true });

    expect(run.claims.flatMap(({ origin }) => origin ?? [])).toEqual(['regression', 'old', 'new']);
    expect(run.status).toBe('needs_attention');
    expect(readFileSync(join(play.root, file), 'utf8')).toBe(write(1, [...DEVELOPED, RED[0]])[file]);
  });
}

it('a bug in a new option is no old fault, although its test fails on the base too', async () => {
  const named = {
    files_changed: [],
    functions_added: [],
    unit_tests_written: { count: 0, passing: 0, files: [], summary: '' },
  };
  const bugs_found = [bug({ severity: 'low', location: 'src/add.js:1', tests: ['rounds to the nearest'] })];
  const play = rehearse(repositoryWith(PROJECT), {
    implementation: () => ({
      write: { 'src/add.js': 'exports.add = (a, b, round) => (round ? Math.floor(a + b) : a + b);\n' },
      submit: { handoff: development(named) },
    }),
    testing: (cue) => ({
      write: {
        'test/round.test.js': testFile(ADD, { 'rounds to the nearest': 'assert.equal(add(1, 0.75, true), 2);' }),
      },
      submit: { handoff: testing({ bugs_found }), outcomes: passAll(cue) },
    }),
  });
  const run = await play.start('Add rounding', { quick: true });

  expect(run.claims.flatMap(({ origin }) => origin ?? [])).toEqual(['new']);
  expect(outcomeText(run)).toContain('Left out 1 red test of B1');
  expect(terminalText(chainDocument(run, 0), PLAIN)).not.toContain('resolved');
  expect(commitMessage(run, { status: 'passed', reason: null })).toContain('not fixed:\n- B1 (low) A negative');
});
