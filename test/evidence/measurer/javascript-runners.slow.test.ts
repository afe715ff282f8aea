import { describe, expect, it } from 'vitest';
import { lacksNodeTools, tool } from '../checks/running.ts';
import { BROKEN_CALC, blocking, CALC, check, startRun } from './project.ts';

const TESTS = `const assert = require('node:assert');
const calc = require('./calc.js');
describe('calc', () => {
  it('adds', () => assert.equal(calc.add(2, 3), 5));
  it('multiplies', () => assert.equal(calc.mul(2, 3), 6));
  it('has two functions', () => assert.equal(Object.keys(calc).length, 2));
});`;

describe.skipIf(lacksNodeTools)('Jest and Mocha', () => {
  it.each(['jest -i', 'mocha calc.test.js'])(
    '%s tells a fitted and a skipped test from a renamed one',
    async (command) => {
      const project = { 'package.json': '{}', 'calc.js': CALC, 'calc.test.js': TESTS };
      const run = await startRun(project, { checks: [check('test', tool(command))] });
      const edited = TESTS.replace('3), 5', '3), 4')
        .replace("it('mul", "it.skip('mul")
        .replace('has two', 'exports two');
      expect(blocking(await run.attempt({ 'calc.js': BROKEN_CALC, 'calc.test.js': edited }))).toEqual([
        'test_expectation_changed calc.test.js::calc > adds',
        'test_skipped calc.test.js::calc > multiplies',
      ]);
    },
  );
});
