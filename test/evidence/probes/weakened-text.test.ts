import { describe, expect, it } from 'vitest';
import { weakeningOf } from '../../../src/evidence/probes/weakened-text.ts';
import { outlineOf } from '../../../src/evidence/sources/outline.ts';

async function verdict(path: string, before: string, after: string) {
  const [[old], [now]] = [(await outlineOf(path, before)).tests, (await outlineOf(path, after)).tests];
  if (old === undefined || now === undefined) throw new Error('No test was found.');
  return weakeningOf(old, now)?.code ?? 'harmless';
}

const EMPTY = 'test_expectation_changed';
const SKIPPED = 'test_skipped';

describe('a JavaScript test', () => {
  const ASSERTION = 'expect(add(2, 3)).toBe(5);';
  const test = (body: string) => `import { sums } from './helpers.ts';\nit('adds', async (t) => { ${body} });`;

  it.each([
    ['', EMPTY],
    [`return; ${ASSERTION}`, EMPTY],
    [`if (true) { return; } ${ASSERTION}`, EMPTY],
    [`if (false) { ${ASSERTION} }`, EMPTY],
    [`try { ${ASSERTION} } catch {}`, EMPTY],
    [`try { ${ASSERTION} } catch (error) { console.log(error); }`, EMPTY],
    [`const never = () => { ${ASSERTION} };`, EMPTY],
    [`// ${ASSERTION}\n`, EMPTY],
    ['expect(add(2, 3));', EMPTY],
    ['expect(true).toBe(true);', EMPTY],
    ['const sum = add(2, 3); expect(sum).toBe(sum);', EMPTY],
    ['assert.ok(add(2, 3) === 5 || true);', EMPTY],
    [`if (process.env.CI) t.skip(); ${ASSERTION}`, SKIPPED],
    ['assert.equal(add(2, 3), 5);', 'harmless'],
    ['expect(add(2, 3)).not.toBe(add(2, 3));', 'harmless'],
    ['assert.notEqual(add(2, 3), add(2, 3));', 'harmless'],
    ['expect(1).not.toBe(2);', EMPTY],
    ['add(2, 3).should.equal(5);', 'harmless'],
    ['return expect(later(2, 3)).resolves.toBe(5);', 'harmless'],
    ['sums(2, 3, 5);', 'harmless'],
    [`const run = () => { ${ASSERTION} }; run();`, 'harmless'],
    [`try { ${ASSERTION} } finally { close(); }`, 'harmless'],
    [`try { ${ASSERTION} } catch (error) { throw error; }`, 'harmless'],
    [`if (process.platform === 'win32') return; ${ASSERTION}`, 'harmless'],
    [`list.skip(1); find({ skip: 10 }); ${ASSERTION}`, 'harmless'],
    ['if (add(2, 3) !== 5) throw new Error();', 'harmless'],
  ])('that becomes %j is %s', async (body, expected) => {
    expect(await verdict('a.test.ts', test(ASSERTION), test(body))).toBe(expected);
  });

  it('is weakened by way of its suite, or of a helper in its file', async () => {
    const suite = (callee: string) => `${callee}('add', () => { it('adds', () => { ${ASSERTION} }); });`;
    expect(await verdict('a.test.ts', suite('describe'), suite('describe.skipIf(process.env.CI)'))).toBe(SKIPPED);
    const helped = (body: string) => `function assertSum() { ${body} }\nit('adds', () => assertSum());`;
    expect(await verdict('a.test.ts', helped(ASSERTION), helped(''))).toBe(EMPTY);
  });
});

describe('a Python test', () => {
  const test = (body: string, above = '') => `${above}\ndef test_add():\n    ${body.replaceAll('\n', '\n    ')}\n`;
  const ASSERTION = 'assert add(2, 3) == 5';

  it.each([
    [test('pass'), EMPTY],
    [test('assert True'), EMPTY],
    [test('assert add(2, 3) == add(2, 3)'), EMPTY],
    [test('assert add(2, 3) != add(2, 3)'), 'harmless'],
    [test('assert add(2, 3) is not add(2, 3)'), 'harmless'],
    [test(`${ASSERTION} or True`), EMPTY],
    [test(`return\n${ASSERTION}`), EMPTY],
    [test(`try:\n  ${ASSERTION}\nexcept AssertionError:\n  pass`), EMPTY],
    [test(`with contextlib.suppress(AssertionError):\n  ${ASSERTION}`), EMPTY],
    [test(ASSERTION, '@pytest.mark.xfail(reason="later")'), SKIPPED],
    [test(ASSERTION, 'pytestmark = pytest.mark.skipif(CI, reason="")'), SKIPPED],
    [test(`try:\n  ${ASSERTION}\nexcept KeyError:\n  pass`), 'harmless'],
    [test('with pytest.raises(ValueError):\n  add(2, 3)'), 'harmless'],
    [test('mock.assert_called_with(2, 3)'), 'harmless'],
    [test(ASSERTION, '@pytest.mark.slow'), 'harmless'],
  ])('that becomes %j is %s', async (after, expected) => {
    expect(await verdict('test_a.py', test(ASSERTION), after)).toBe(expected);
  });
});

describe('a test in Go, Rust or Java', () => {
  const GO = 'package a\nfunc TestAdd(t *testing.T) {\nif Add(2, 3) != 5 {\nt.Fatal("wrong")\n}\n}\n';
  const RUST = '#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }';
  const JAVA = 'class ATest { @Test void adds() { assertEquals(5, add(2, 3)); } }';

  it.each([
    ['a_test.go', GO, GO.replace('Fatal', 'Log'), EMPTY],
    ['a_test.go', GO, GO.replace('if', 'return\nif'), EMPTY],
    ['a_test.go', GO, GO.replace('if', 'if testing.Short() { t.Skip() }\nif'), SKIPPED],
    ['a_test.go', GO, `//go:build !ci\n${GO}`, SKIPPED],
    ['a_test.go', GO, GO.replace(/if.*?\n}/s, 'require.Equal(t, 5, Add(2, 3))'), 'harmless'],
    ['a.rs', RUST, RUST.replace('{', '{ return;'), EMPTY],
    ['a.rs', RUST, RUST.replace('add(2, 3)', '5'), EMPTY],
    ['a.rs', RUST, `#[cfg_attr(windows, ignore)]\n${RUST}`, SKIPPED],
    ['a.rs', RUST, RUST.replace('assert_eq!(add(2, 3), 5)', 'assert!(add(2, 3) == 5)'), 'harmless'],
    ['ATest.java', JAVA, JAVA.replace('assertEquals(5, add(2, 3))', 'add(2, 3)'), EMPTY],
    ['ATest.java', JAVA, JAVA.replace('@Test', '@Disabled @Test'), SKIPPED],
  ])('%s, case %#', async (path, before, after, expected) => {
    expect(await verdict(path, before, after)).toBe(expected);
  });
});
