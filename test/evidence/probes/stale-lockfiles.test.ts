import { describe } from 'vitest';
import { json, pkg, table } from './tables.ts';

describe('lockfiles', () => {
  const needs = (dependencies, more = {}) => pkg({ dependencies, ...more });
  const NPM = {
    ...needs({ a: '^1.0.0' }, { workspaces: ['p/*'] }),
    'p/x/package.json': json({ name: 'x' }),
    'package-lock.json': json({
      packages: { '': { dependencies: { a: '^1.0.0' } }, 'p/x': {}, 'node_modules/a': { version: '1.4.0' } },
    }),
  };
  const PNPM = {
    ...needs({ a: '^1.0.0' }),
    'pnpm-lock.yaml':
      'importers:\n  .:\n    dependencies:\n      a:\n        specifier: ^1.0.0\npackages:\n  a@1.4.0: {}\n',
  };
  const YARN = { ...needs({ a: '^1.0.0' }), 'yarn.lock': '"a@npm:^1.0.0, a@npm:^1.2.0":\n  version: 1.4.0\n' };
  const BERRY = {
    ...YARN,
    'yarn.lock': `${YARN['yarn.lock']}\n"shop@workspace:.":\n  resolution: "shop@workspace:."\n  dependencies:\n    a: "npm:^1.0.0"\n`,
  };
  const BUN = {
    ...needs({ a: '^1.0.0' }),
    'bun.lock':
      '{ "workspaces": { "": { "dependencies": { "a": "^1.0.0", }, }, }, "packages": { "a": ["a@1.4.0", ""], } }',
  };
  const catalog = (range) => ({ 'pnpm-workspace.yaml': `catalog:\n  a: ${range}\n  unused: ${range}\n` });
  const CATALOG = {
    ...needs({ a: 'catalog:' }),
    ...catalog('^1.0.0'),
    'pnpm-lock.yaml': `catalogs: { default: { a: { specifier: ^1.0.0 } } }\n${PNPM['pnpm-lock.yaml'].replace('^1.0.0', "'catalog:'")}`,
  };
  const project = (list) => ({ 'pyproject.toml': `[project]\nname = "shop"\ndependencies = [${list}]\n` });
  const UV = {
    ...project('"a-b>=1,<2"'),
    'uv.lock':
      '[[package]]\nname = "shop"\nsource = { editable = "." }\n[package.metadata]\nrequires-dist = [{ name = "a-b", specifier = ">=1,<2" }]\n',
  };
  const poetry = (hash) => ({ 'poetry.lock': `[metadata]\nlock-version = "2.1"\ncontent-hash = "${hash}"\n` });
  const crate = (list) => ({ 'Cargo.toml': `[package]\nname = "shop"\nversion = "1.0.0"\n[dependencies]\n${list}\n` });
  const CARGO = {
    ...crate('a = "1"'),
    'Cargo.lock':
      '[[package]]\nname = "shop"\nversion = "1.0.0"\ndependencies = ["a"]\n[[package]]\nname = "a"\nversion = "1.4.0"\nsource = "r"\n',
  };
  const GO = { 'go.mod': 'module shop\n', 'go.sum': 'a.io/a v1.0.0/go.mod h1:x\n' };
  const member = (dependencies) => json({ name: 'x', dependencies });
  table('lockfile_stale', [
    ['npm: a new package', NPM, needs({ a: '^1.0.0', b: '1' }), ['package.json:5']],
    [
      'npm: out of range, as saved on Windows',
      NPM,
      { 'package.json': `\uFEFF${needs({ a: '2' })['package.json'].replaceAll('\n', '\r\n')}` },
      ['package.json:4'],
    ],
    ['npm: still in range', NPM, needs({ a: '^1.2.0' }), []],
    ['npm: a member', NPM, { 'p/x/package.json': member({ a: '1', b: '1' }) }, ['p/x/package.json:5']],
    ['npm: a package that is no member', NPM, { 'q/package.json': member({ b: '1' }) }, []],
    ['npm: an old mismatch', { ...NPM, ...needs({ b: '1' }) }, needs({ b: '1' }, { private: true }), []],
    ['pnpm: another range', PNPM, needs({ a: '^1.2.0' }), ['package.json:4']],
    ['npm: beside a workspace that names nothing', NPM, needs({ b: '1' }, { workspaces: ['!'] }), ['package.json:4']],
    ['pnpm: a removal', PNPM, needs({}), ['package.json']],
    ['pnpm: a script', PNPM, needs({ a: '^1.0.0' }, { scripts: { a: 'b' } }), []],
    ['yarn: a new range', YARN, needs({ a: '^1.3.0' }), ['package.json:4']],
    ['yarn: one that it has', YARN, needs({ a: '^1.2.0' }), []],
    ['pnpm: one that a script is named after', PNPM, needs({}, { scripts: { a: 'a' } }), ['package.json']],
    ['yarn 1: a removal', YARN, needs({}), []],
    ['yarn 2: a removal', BERRY, needs({}), ['package.json']],
    ['yarn 2: a move to another list', BERRY, needs({}, { devDependencies: { a: '^1.0.0' } }), []],
    ['bun: a new package', BUN, needs({ a: '^1.0.0', b: '1' }), ['package.json:5']],
    ['bun: out of range', BUN, needs({ a: '2' }), ['package.json:4']],
    ['bun: still in range', BUN, needs({ a: '^1.2.0' }), []],
    ['bun: a removal', BUN, needs({}), ['package.json']],
    ['pnpm: another range in a catalog', CATALOG, catalog('^1.2.0'), ['package.json:4']],
    ['pnpm: an entry of a catalog that nothing uses', CATALOG, { 'pnpm-workspace.yaml': 'catalog:\n  a: ^1.0.0' }, []],
    ['uv: a new package', UV, project('"a-b>=1,<2", "c"'), ['pyproject.toml:3']],
    ['uv: another spelling', UV, project('"A_b <2.0, >=1"'), []],
    ['poetry: the same hash', { ...project(''), ...poetry('a') }, project('"c"'), ['pyproject.toml']],
    ['poetry: a new hash', { ...project(''), ...poetry('a') }, { ...project('"c"'), ...poetry('b') }, []],
    ['cargo: out of range', CARGO, crate('a = "2"'), ['Cargo.toml:5']],
    ['cargo: renamed, and in range', CARGO, crate('b = { package = "a", version = "1.2" }'), []],
    ['go: no checksum', GO, { 'go.mod': 'module shop\nrequire (\n\ta.io/a v1.1.0\n)\n' }, ['go.mod:3']],
    ['go: replaced', GO, { 'go.mod': 'module shop\nrequire a.io/b v1.1.0\nreplace a.io/b => ./b\n' }, []],
  ]);
});
