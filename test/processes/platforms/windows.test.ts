import { expect, test } from 'vitest';
import { batchCommandLine, parseCim, shimTarget, windows } from '../../../src/processes/platforms/windows.ts';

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
