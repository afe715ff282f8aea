import { describe, expect, it } from 'vitest';
import { type Files, folderWith } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { linesByTest, messageOf, namesAtTop, run, statuses, watching } from '../checks/running.ts';

const moduleWith = (files: Files) => folderWith({ 'go.mod': 'module example.com/shop\ngo 1.21\n', ...files });
const testFile = (name: string, body: string, imports = '') =>
  `package ${name}\nimport ("testing"\n${imports})\n${body}\n`;
const GREEN = 'func TestGreen(t *testing.T) {}';
const RED = 'func TestRed(t *testing.T) { t.Fatal("boom") }';

describe.skipIf(lacks('go'))('go test', () => {
  it('lists tests and subtests by file, and names the files that do not compile', async () => {
    const table = `func TestTable(t *testing.T) {
      t.Run("a", func(t *testing.T) {})
      t.Run("a/b", func(t *testing.T) { t.Skip() })
    }`;
    const root = moduleWith({
      'a_test.go': testFile('shop', table),
      'b_test.go': testFile('shop', RED),
      'cart/cart_test.go': testFile('cart', 'func TestCart(t *testing.T) { missing() }'),
    });
    const result = await run(root, 'go test ./...');
    expect(statuses(result)).toEqual({
      'a_test.go::TestTable': 'passed',
      'a_test.go::TestTable > a': 'passed',
      'a_test.go::TestTable > a/b': 'skipped',
      'b_test.go::TestRed': 'failed',
    });
    expect(messageOf(result, 'TestRed')).toBe('b_test.go:4: boom');
    expect(result.unloaded).toEqual([
      { file: 'cart/cart_test.go', message: expect.stringMatching(/undefined: missing/) },
    ]);
    expect(result.output).toContain('--- FAIL: TestRed');
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 1 });
    expect(result.incomplete).toBeUndefined();
  });

  it.each(['panic(syscall.EINVAL)', 'syscall.Exit(0)'])('does not pass a package that ends in %s', async (end) => {
    const root = moduleWith({
      'a_test.go': testFile('shop', `func TestEnds(t *testing.T) { ${end} }\n${GREEN}`, '"syscall"'),
    });
    const result = await run(root, 'go test ./...');
    expect(statuses(result)).toEqual({ 'a_test.go::TestEnds': 'failed' });
    expect(result).toMatchObject({ outcome: 'failed', incomplete: expect.stringContaining('example.com/shop') });
  });

  it('runs some files once each, and measures lines across packages', async () => {
    const root = moduleWith({
      'sign/sign.go': 'package sign\nfunc Of(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n',
      'a_test.go': testFile('shop', 'func TestPlus(t *testing.T) { sign.Of(1) }', '"example.com/shop/sign"'),
      'b_test.go': testFile('shop', RED),
    });
    const result = await run(root, 'go test -count=2 ./...', {
      files: ['a_test.go'],
      watch: await watching(root, 'sign/sign.go'),
    });
    expect(statuses(result)).toEqual({ 'a_test.go::TestPlus': 'passed' });
    expect(result).toMatchObject({ outcome: 'passed', whole: false });
    expect(linesByTest(result)).toEqual({ TestPlus: [3, 6] });
    expect(namesAtTop(root)).toEqual(['a_test.go', 'b_test.go', 'go.mod', 'sign']);
  });

  it('knows a module with no tests, and a folder with no module', async () => {
    expect((await run(moduleWith({ 'a.go': 'package shop\n' }), 'go test ./...')).outcome).toBe('no_tests');
    expect((await run(folderWith({}), 'go test ./...')).outcome).toBe('cannot_start');
  });

  it.each(['panic(syscall.EINVAL)', 'syscall.Exit(3)'])(
    'does not blame a test that waits its turn for %s',
    async (end) => {
      const tests = `func TestWaits(t *testing.T) { t.Parallel() }\nfunc TestEnds(t *testing.T) { ${end} }`;
      const result = await run(moduleWith({ 'a_test.go': testFile('shop', tests, '"syscall"') }), 'go test');
      expect(statuses(result)).toEqual({ 'a_test.go::TestEnds': 'failed' });
      expect(result.incomplete).toBeDefined();
    },
  );

  it("finds a test in the file that was built, and gives vet's words to their own package", async () => {
    const root = moduleWith({
      'a_test.go': `//go:build !db\n\n${testFile('shop', GREEN)}`,
      'b_test.go': `//go:build db\n\n${testFile('shop', GREEN)}`,
      'c_test.go': `//go:build other\n\n${testFile('shop', GREEN)}`,
      'cart/cart_test.go': testFile('cart', 'func TestCart(t *testing.T) { missing() }'),
      'vet/vet_test.go': testFile('vet', 'func TestVet(t *testing.T) { t.Logf("%d", "s") }'),
    });
    const result = await run(root, 'go test -C=. -tags db ./...');
    expect(statuses(result)).toEqual({ 'b_test.go::TestGreen': 'passed' });
    expect(result.unloaded[1]).toEqual({
      file: 'vet/vet_test.go',
      message: expect.stringMatching(/^vet.*wrong type string$/),
    });
  });
});
