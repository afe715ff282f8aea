import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readDiagnostics } from '../../../src/evidence/checks/diagnostics.ts';
import { startFault } from '../../../src/evidence/checks/verdict.ts';
import { batchCommandLine, parseCim, shimTarget, windows } from '../../../src/processes/platforms/windows.ts';
import { relocatedText } from '../../../src/project/copy/mirror.ts';
import { rulePath } from '../../../src/project/worktrees/client-settings.ts';
import { folderWith } from '../../support/project.ts';

test('reads the lines of the process query', () => {
  const output = '4 0 1773000000000 \r\n912 40 1773000000123 "C:\\a b\\node.exe" w.cjs NEURALRELAY_LAUNCHES=w-1\r\n';
  expect(parseCim(output)).toEqual([
    { pid: 4, parent: 0, started: 1773000000000, marks: [] },
    { pid: 912, parent: 40, started: 1773000000123, marks: ['w-1'] },
  ]);
});

test.each([
  ['IF EXIST "%dp0%\\node.exe" (\r\n)\r\n"%_prog%"  "%dp0%\\node_modules\\a\\cli.js" %*', 'node_modules\\a\\cli.js'],
  ['"%dp0%\\node_modules\\a\\bin\\a.exe"   %*', 'node_modules\\a\\bin\\a.exe'],
  ['"%~dp0\\node.exe"  "%~dp0\\..\\a\\cli.mjs" %*', '..\\a\\cli.mjs'],
  ['java -jar "%~dp0\\tool.jar" %*', undefined],
])('finds the target of the shim %j', (script, target) => {
  expect(shimTarget(script)).toBe(target);
});

test("keeps a batch file's arguments as text", () => {
  expect(batchCommandLine('C:\\my tools\\a.cmd', ['"&%X%', 'dir\\'])).toBe(
    'C:\\my^ tools\\a.cmd ^^^"\\^^^"^^^&^^^%X^^^%^^^" ^^^"dir\\\\^^^"',
  );
  expect(() => batchCommandLine('a.cmd', ['one\ntwo'])).toThrow('several lines');
});

test('hands a shell line to cmd.exe as it is, and lets Node quote for other programs', () => {
  const plan = (launch: { command: string; args: string[] }) => windows.spawnPlan({ ...launch, cwd: 'C:\\', env: {} });
  expect(plan(windows.shell('npm test -- "a b"'))).toMatchObject({
    args: ['/d', '/s', '/c', '"npm test -- "a b""'],
    windowsVerbatimArguments: true,
  });
  expect(plan({ command: 'git', args: ['a b'] })).toMatchObject({ args: ['a b'], windowsVerbatimArguments: false });
});

test.each([
  ['./mvnw test -f a/pom.xml', '.\\mvnw test -f a/pom.xml'],
  ['cd a/b && ../.venv/Scripts/python -m pytest t/x.py', 'cd a/b && ..\\.venv\\Scripts\\python -m pytest t/x.py'],
  ['vendor/bin/phpunit | (bin/show)', 'vendor\\bin\\phpunit | (bin\\show)'],
  ['node -e "a || b/cd" & dir/s', 'node -e "a || b/cd" & dir/s'],
])('gives cmd.exe the programs of `%s` with backslashes, and the rest as it is', (line, given) => {
  expect(windows.shell(line).args.at(-1)).toBe(`"${given}"`);
});

test.each([
  ["'.\\mvnw' is not recognized as an internal or external command,\noperable program or batch file.\n", true],
  ["'.\\other' is not recognized as an internal or external command,\n", false],
  ['The system cannot find the path specified.\n', true],
  ['Tests run: 3\nThe system cannot find the path specified.\n', false],
  ['Python was not found; run without arguments to install from the Microsoft Store.\n', true],
])('whether %j means that a check could not start: %s', (output, means) => {
  const fault = startFault({ exitCode: 1, durationMs: 1, timedOut: false, output }, [['./mvnw', 'test']]);
  expect(fault !== undefined).toBe(means);
});

test('without the right to make links, a folder gets a junction and a file a copy', () => {
  const root = folderWith({ file: 'text', 'folder/a': '' });
  const symlink = vi.spyOn(fs, 'symlinkSync').mockImplementation((_target, _path, type) => {
    if (type !== 'junction') throw Object.assign(new Error('not permitted'), { code: 'EPERM' });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    symlink.mockRestore();
    syncBuiltinESMExports();
  });
  for (const name of ['file', 'folder']) windows.link(name, join(root, `to-${name}`), join(root, name));
  expect(fs.readFileSync(join(root, 'to-file'), 'utf8')).toBe('text');
  expect(symlink.mock.calls.filter(([, , type]) => type === 'junction').map(([target]) => target)).toEqual(['folder']);
});

test("a linter's complaints are placed, whichever way it spells a path", () => {
  const output = [
    'C:\\my project\\web\\src\\a.js',
    "  3:7  error  'x' is never used  no-unused-vars",
    'src\\b.py:4:1: F401 unused',
    'C:/my project/web/c.ts(5,7): error TS2322: Wrong type.',
  ].join('\r\n');
  const found = readDiagnostics(output, { root: 'C:\\my project', cwd: 'web' });
  expect(found.map(({ file, line }) => `${file}:${line}`)).toEqual(['web/src/a.js:3', 'web/src/b.py:4', 'web/c.ts:5']);
});

test.each([
  ['C:\\a\\b\\c\\src', 'D:\\copy\\c\\src'],
  ['file:///C:/a/b/c', 'file:///D:/copy/c'],
  ["MAPPING = {'p': 'C:\\\\a\\\\b\\\\c\\\\p'}", "MAPPING = {'p': 'D:\\\\copy\\\\c\\\\p'}"],
])('in a copy, %s leads to the copy', (text, moved) => {
  expect(relocatedText('file', Buffer.from(text), [{ from: 'C:\\a\\b\\c', to: 'D:\\copy\\c' }])).toBe(moved);
});

test("a folder is named in a rule as Claude Code's manual says", () => {
  expect(rulePath('C:\\Users\\alice')).toBe('/c/Users/alice');
});
