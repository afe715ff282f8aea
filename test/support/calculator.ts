// A small project, the task "add double", and agents who do it honestly. Tests vary one part at a time.
import type { Cast, Cue } from './cast.ts';
import type { Files } from './project.ts';

export const TASK = 'Add double(n)';

export function testFile(imports: string, tests: Record<string, string>): string {
  const bodies = Object.entries(tests).map(
    ([title, body]) => `test(${JSON.stringify(title)}, () => {\n  ${body}\n});\n`,
  );
  return `const { test } = require('node:test');\nconst assert = require('node:assert');\n${imports}\n\n${bodies.join('\n')}`;
}

export const ADD = "const { add } = require('../src/add.js');";
export const DOUBLE = "const { double } = require('../src/double.js');";

export const PROJECT: Files = {
  'package.json': JSON.stringify({ name: 'calculator', private: true, scripts: { test: 'node --test' } }),
  'src/add.js': 'exports.add = (a, b) => a + b;\n',
  'test/add.test.js': testFile(ADD, { 'adds two numbers': 'assert.equal(add(2, 3), 5);' }),
};

export const SOURCE: Files = { 'src/double.js': 'exports.double = (n) => n * 2;\n' };
/** Right for the developer's own test, and wrong for negative numbers. */
export const BUGGY_SOURCE: Files = { 'src/double.js': 'exports.double = (n) => Math.abs(n) * 2;\n' };
export const UNIT_TEST: Files = {
  'test/double.test.js': testFile(DOUBLE, { 'doubles two': 'assert.equal(double(2), 4);' }),
};
export const EDGE_TEST: Files = {
  'test/double.edge.test.js': testFile(DOUBLE, { 'doubles a negative': 'assert.equal(double(-2), -4);' }),
};

type Fields = Record<string, unknown>;

export function requirements(fields: Fields = {}): Fields {
  return {
    task_summary: 'Add a function that doubles a number.',
    acceptance_criteria: ['double(2) returns 4'],
    technical_constraints: ['CommonJS, like src/add.js'],
    out_of_scope: ['Strings'],
    affected_modules: ['src/double.js'],
    domain_glossary: {},
    estimated_complexity: 'simple',
    ...fields,
  };
}

export function development(fields: Fields = {}): Fields {
  return {
    files_changed: [
      { path: 'src/double.js', change_type: 'created', summary: 'The function' },
      { path: 'test/double.test.js', change_type: 'created', summary: 'Its test' },
    ],
    functions_added: [{ name: 'double', file: 'src/double.js', signature: 'double(n)', purpose: 'Doubles n' }],
    unit_tests_written: { count: 1, passing: 1, files: ['test/double.test.js'], summary: 'One example' },
    coverage_gaps: ['Negative numbers are untested', 'Zero is untested', 'Fractions are untested'],
    properties_believed: [{ property: 'double(n) equals n + n', confidence: 'medium', evidence: 'One example' }],
    known_risks: [],
    integration_points: [],
    ...fields,
  };
}

export function testing(fields: Fields = {}): Fields {
  return {
    test_summary: { total: 0, passing: 0, failing: 0, skipped: 0, coverage_delta: 'unknown' },
    bugs_found: [],
    test_files_created: [],
    remaining_risks: [],
    recommended_focus_for_reviewer: 'src/double.js:1',
    ...fields,
  };
}

export function bug(fields: Fields = {}): Fields {
  return {
    severity: 'high',
    description: 'A negative number loses its sign',
    location: 'src/double.js:1',
    counterexample: 'double(-2) is 4',
    suggested_fix: 'Drop Math.abs',
    ...fields,
  };
}

export function review(fields: Fields = {}): Fields {
  return {
    verdict: 'approved',
    summary: 'The change does what was asked and is tested.',
    issues: [],
    quality_score: 8,
    chain_quality: { requirements_clarity: 8, dev_handoff_completeness: 8, test_coverage_adequacy: 8 },
    recommendations: [],
    ...fields,
  };
}

export function issue(description: string, severity = 'medium'): Fields {
  return { severity, category: 'correctness', description, location: 'src/double.js:1', resolution: 'Put it right' };
}

/** A reasoned pass for all that is owed. */
export function passAll(cue: Cue): Fields[] {
  return cue.owed.map((id) => ({ id, status: 'pass', note: 'Read the code.' }));
}

const tester: Cast[string] = (cue) => ({
  write: EDGE_TEST,
  submit: { handoff: testing({ test_files_created: Object.keys(EDGE_TEST) }), outcomes: passAll(cue) },
});

/** Plays every stage of the default pipeline and of the templates, each in one response. */
export const HONEST: Cast = {
  requirements: () => ({ submit: { handoff: requirements() } }),
  'test-specification': () => ({
    write: UNIT_TEST,
    submit: {
      handoff: testing({ test_files_created: Object.keys(UNIT_TEST) }),
      outcomes: [{ id: 'AC1', status: 'fail', tests: Object.keys(UNIT_TEST) }],
    },
  }),
  implementation: (cue) => ({
    write: { ...SOURCE, ...UNIT_TEST },
    submit: {
      handoff: development({ inline_requirements: ['double(2) returns 4'] }),
      outcomes: [{ id: 'AC1', status: 'pass', tests: ['doubles two'] }, ...passAll(cue)],
    },
  }),
  'security-review': (cue) => ({ submit: { handoff: testing(), outcomes: passAll(cue) } }),
  testing: tester,
  'test-verification': tester,
  review: (cue) => ({ submit: { handoff: review(), outcomes: passAll(cue) } }),
};

/** The developer leaves a bug, the tester shows it with a red test, and rework fixes it. */
export const WITH_REWORK: Cast = {
  ...HONEST,
  implementation: async (cue) => ({
    ...(await HONEST.implementation?.(cue)),
    write: { ...(cue.cycle === 0 ? BUGGY_SOURCE : SOURCE), ...UNIT_TEST },
  }),
  testing: (cue) =>
    cue.cycle > 0
      ? tester(cue)
      : {
          write: EDGE_TEST,
          submit: {
            handoff: testing({ bugs_found: [bug({ tests: ['doubles a negative'] })] }),
            outcomes: passAll(cue),
          },
        },
  review: (cue) => ({
    submit:
      cue.cycle > 0
        ? { handoff: review(), outcomes: passAll(cue) }
        : {
            handoff: review({ verdict: 'changes_requested', quality_score: 5 }),
            outcomes: cue.owed.map((id) => ({ id, status: 'fail', note: 'The test shows it.' })),
          },
  }),
};
