import { describe, expect, it } from 'vitest';
import { indexTests } from '../../src/pipeline/ledger/citations.ts';
import { testId } from '../../src/protocol/evidence.ts';

const test = (file, name, fields = {}) => ({
  check: 'test',
  file,
  name,
  title: name.split(' > ').at(-1),
  status: 'passed',
  atBase: null,
  ...fields,
});
const index = indexTests({
  checks: [],
  unloaded: [],
  tests: [
    test('test/cart.test.js', 'cart > adds'),
    test('test/cart.test.js', 'cart > adds twice', { formerly: ['test/old.test.js::twice'] }),
    test('test/list.test.js', 'list > adds', { atBase: 'passed' }),
    test('tests/test_a.py', 'TestA > test_one[1]'),
    test('tests/test_a.py', 'TestA > test_one[2]'),
  ],
});

describe('a citation', () => {
  it.each([
    ['adds twice', ['test/cart.test.js::cart > adds twice']],
    ['cart adds twice', ['test/cart.test.js::cart > adds twice']],
    ['cart › adds twice', ['test/cart.test.js::cart > adds twice']],
    ['test/old.test.js::twice', ['test/cart.test.js::cart > adds twice']],
    ['adds', ['test/cart.test.js::cart > adds']],
    ['./test/list.test.js::adds', ['test/list.test.js::list > adds']],
    ['list.test.js::adds', ['test/list.test.js::list > adds']],
    ['tests/test_a.py::TestA::test_one[2]', ['tests/test_a.py::TestA > test_one[2]']],
    ['test_one', ['tests/test_a.py::TestA > test_one[1]', 'tests/test_a.py::TestA > test_one[2]']],
    ['cart', ['test/cart.test.js::cart > adds', 'test/cart.test.js::cart > adds twice']],
    ['add', []],
    ['test/list.test.js::adds twice', []],
    ['', []],
  ])('%j finds %j', (citation, ids) => {
    expect(index.find(citation).map(testId)).toEqual(ids);
  });
});
