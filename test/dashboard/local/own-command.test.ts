import { delimiter, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toPrint } from '../../../src/dashboard/local/key.ts';
import { environmentFor } from '../../../src/dashboard/local/own-command.ts';

const PATH = ['/shop/.venv/bin', '/shop/node_modules/.bin', '/usr/bin'].map((one) => resolve(one)).join(delimiter);
const SHELL = { PATH, VIRTUAL_ENV: resolve('/shop/.venv'), ANTHROPIC_BASE_URL: 'kept' };
const SESSION = { NEURALRELAY_HOST: 'claude-code', NEURALRELAY_RELAY: 'socket', CLAUDECODE: '1' };

test.each(['/shop/src', '/elsewhere'])('started in %s, a project keeps its own tools and no session', (folder) => {
  expect(environmentFor(resolve('/shop'), { ...SHELL, ...SESSION }, resolve(folder))).toEqual(SHELL);
});

test("another project's tools are left out", () => {
  expect(environmentFor(resolve('/sho'), SHELL, resolve('/shop'))).toEqual({
    PATH: resolve('/usr/bin'),
    ANTHROPIC_BASE_URL: 'kept',
  });
});

test.each([
  ['a terminal', true, false, '', 64],
  ['a pipe', false, false, '', 32],
  ['JSON', true, true, '', 32],
  ["Claude Code's terminal", true, false, '1', 32],
])('the key that is printed for %s', (_, isTTY, json, claude, length) => {
  const before = process.stdout.isTTY;
  onTestFinished(() => {
    process.stdout.isTTY = before;
    vi.unstubAllEnvs();
  });
  process.stdout.isTTY = isTTY;
  vi.stubEnv('CLAUDECODE', claude);
  expect(toPrint({ url: '', key: 'a'.repeat(64) }, { json }).key).toHaveLength(length);
});
