import { expect, it } from 'vitest';
import { starterConfig } from '../../src/config/starter.ts';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../../src/protocol/plan.ts';
import { type Files, folderWith } from '../support/project.ts';
import { config, planOf } from './load.ts';

function readBack(files: Files, options: { template?: string; checks?: Check[] } = {}) {
  const text = starterConfig({ root: folderWith(files), checks: [], ...options });
  return planOf({ ...files, ...config(text) });
}

it.each([undefined, 'startup-fast', 'enterprise-secure', 'tdd-strict'])('means the same as %s', (template) => {
  expect(readBack({}, { template })).toEqual({
    ...planOf({}, { pipeline: template ?? 'full' }),
    source: 'neuralrelay.yaml',
  });
});

it('writes checks so that they are read back the same', () => {
  const plain = { cwd: '.', paths: [], timeoutMs: DEFAULT_CHECK_TIMEOUT_MS };
  const checks = [
    { ...plain, name: 'test', run: `! grep -r "a: b" src # it's\nmake` },
    { ...plain, name: 'on', run: 'yes' },
    { name: 'test:web', run: 'true', cwd: 'web', paths: ['**/*.ts'], junit: 'a.xml', coverage: 'b', timeoutMs: 1500 },
  ];
  expect(readBack({ 'web/a.js': '' }, { checks }).checks).toEqual(checks);
});

it('lists the templates when there is no such one', () => {
  expect(() => readBack({}, { template: 'startup' })).toThrow(/Did you mean "startup-fast"\? The templates are: /);
});

it('allows nothing more, so that a new dependency runs no install script', () => {
  expect(readBack({ 'package.json': '{}', 'pnpm-lock.yaml': '' }).settings.allow).toEqual([]);
});
