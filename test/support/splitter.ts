// A project with behaviour to keep, a task that invites a careless fix, and a tester who can show what that broke.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bug, development, HONEST, passAll, testFile, testing } from './calculator.ts';
import { byCycle, type Cast, type Cue, type Player } from './cast.ts';
import { repositoryWith } from './project.ts';
import { type Rehearsal, rehearse } from './rehearsal.ts';
import { NODE_TEST, pipeline } from './runs.ts';

type Files = Record<string, string>;

export const TASK = 'Drop the empty piece after a last semicolon, and any other empty piece if you must.';

const source = (body: string): Files => ({ 'src/split.js': `exports.split = (text) => {\n  return ${body};\n};\n` });
const OLD = source("text.split(';')");
/** It also drops the empty pieces in the middle. */
export const CARELESS = source("text.split(';').filter(Boolean)");
export const CAREFUL = source("text.replace(/;$/, '').split(';')");

export const SPLIT = "const { split } = require('../src/split.js');";
const splits = (text: string, pieces: string[]): string =>
  `assert.deepEqual(split(${JSON.stringify(text)}), ${JSON.stringify(pieces)});`;

const TESTS: Record<string, string> = {
  'splits two': splits('a;b', ['a', 'b']),
  'drops the last': splits('a;', ['a']),
  'keeps a gap': splits('a;;b', ['a', '', 'b']),
  'minds quotes': splits("'a;b'", ["'a;b'"]),
  'splits three': splits('a;b;c', ['a', 'b', 'c']),
  'splits four': splits('a;b;c;d', ['a', 'b', 'c', 'd']),
  'splits one': splits('a', ['a']),
};

export const TEST_FILE = 'test/split.test.js';

/** The file of tests, with the project's own and the developer's before these. */
export function withTests(...titles: string[]): Files {
  return only('splits two', 'drops the last', ...titles);
}

function only(...titles: string[]): Files {
  return { [TEST_FILE]: testFile(SPLIT, Object.fromEntries(titles.map((title) => [title, TESTS[title] ?? '']))) };
}

export function developer(write: Files, outcomes: (cue: Cue) => object[] = passAll): Player {
  return (cue) => ({
    write,
    submit: {
      handoff: development({
        files_changed: Object.keys(write).map((path) => ({ path, change_type: 'modified', summary: 'The fix' })),
        functions_added: [],
        unit_tests_written: { count: 0, passing: 0, files: [], summary: '' },
        coverage_gaps: cue.cycle === 0 ? ['Many pieces are untested'] : [],
        properties_believed: [],
        known_risks: cue.cycle === 0 ? ['Empty pieces in the middle may be lost'] : [],
        inline_requirements: ["split('a;') is ['a']"],
      }),
      outcomes: [{ id: 'AC1', status: 'pass', tests: ['drops the last'] }, ...outcomes(cue)],
    },
  });
}

/** It writes these tests, reports a low bug for each of `red`, and passes all that `outcomes` leaves. */
export function tester(titles: string[], red: string[], outcomes: { id: string }[] = []): Player {
  const bugs_found = red.map((title) => bug({ severity: 'low', description: `It never ${title}`, tests: [title] }));
  return (cue) => ({
    write: withTests(...titles),
    submit: {
      handoff: testing({ bugs_found }),
      outcomes: [...outcomes, ...passAll(cue).filter(({ id }) => !outcomes.some((own) => own.id === id))],
    },
  });
}

export function filesIn(root: string): Files {
  return Object.fromEntries(['src/split.js', TEST_FILE].map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

/** The developer is careless at first, and careful in rework. */
export function splitter(cast: Cast, files: Files = {}): Rehearsal {
  const config = pipeline('implementation', 'testing', 'review') + NODE_TEST;
  const root = repositoryWith({ ...OLD, ...only('splits two'), 'neuralrelay.yaml': config, ...files });
  const implementation = byCycle(developer({ ...CARELESS, ...withTests() }), developer(CAREFUL));
  return rehearse(root, { ...HONEST, implementation, ...cast });
}
