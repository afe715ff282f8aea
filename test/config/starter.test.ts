import { describe, expect, it } from 'vitest';
import { starterConfig } from '../../src/config/starter.ts';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../../src/protocol/plan.ts';
import { type Files, folderWith } from '../support/project.ts';
import { config, planOf } from './load.ts';

function readBack(files: Files, options: { template?: string; checks?: Check[] } = {}) {
  const text = starterConfig({ root: folderWith(files), checks: [], ...options });
  return planOf({ ...files, ...config(text) });
}

it.each([undefined, 'startup-fast', 'enterprise-secure', 'tdd-strict'])('means the same as %s', (template) => {
  expect(readBack({}, { template })).toEqual({ ...planOf({}, { pipeline: template }), source: 'neuralrelay.yaml' });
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

describe('allow', () => {
  const scripts = JSON.stringify({ scripts: { build: 'tsc', format: 'biome', deploy: 'ship' } });

  it.each<[Files, string[]]>([
    [{ 'package.json': scripts }, ['npm install', 'npm ci', 'npm run build', 'npm run format']],
    [
      { 'package.json': scripts, 'pnpm-lock.yaml': '' },
      ['pnpm install', 'pnpm add', 'pnpm run build', 'pnpm run format'],
    ],
    [{ 'package.json': '{ "packageManager": "yarn@4.0.0" }' }, ['yarn install', 'yarn add']],
    [{ 'package.json': '{ broken', 'bun.lock': '' }, ['bun install', 'bun add']],
    [{ 'pyproject.toml': '[tool.ruff]', 'uv.lock': '' }, ['uv sync', 'uv add', 'uv run ruff format']],
    [{ 'pyproject.toml': '[tool.poetry]\n[tool.black]' }, ['poetry install', 'poetry add', 'poetry run black']],
    [{ 'requirements.txt': 'blacksheep\n' }, ['pip install -r requirements.txt']],
    [{ 'go.mod': '' }, ['go mod tidy', 'go get', 'go build', 'go fmt', 'gofmt']],
    [{ 'Cargo.toml': '' }, ['cargo add', 'cargo build', 'cargo check', 'cargo fmt']],
    [{ Makefile: 'fmt := x\nbuild: a\ninstall:\ndeploy:\n' }, ['make build']],
  ])('is filled from %j', (files, allow) => {
    expect(readBack(files).settings.allow).toEqual(allow);
  });
});
