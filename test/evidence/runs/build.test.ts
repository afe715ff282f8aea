import { expect, it } from 'vitest';
import { buildCommandIn, buildOf } from '../../../src/evidence/runs/build.ts';
import { openRepository } from '../../../src/project/git/repository.ts';
import { type Files, folderWith, repositoryWith } from '../../support/project.ts';
import { check, packageWith } from '../measurer/project.ts';

const manifest = (test: string, more = {}) => packageWith({ build: 'rollup -c', test }, more);
const ENTRY = { 'package.json': manifest('mocha', { exports: { '.': './dist/a.js' } }) };
const OF_DIST = { 'test/a.js': "import '../dist/a.js';" };

it.each<[string, Files, string]>([
  ['a test imports the output', OF_DIST, 'npm run build'],
  ['that has yet to be built', { ...OF_DIST, 'dist/a.js': null }, 'npm run build'],
  ['a test starts it', { 'test/a.js': "spawn(join(root, 'dist', 'a.js'));" }, 'npm run build'],
  ['a test imports the package by its folder', { ...ENTRY, 'test/a.js': "require('..');" }, 'npm run build'],
  ['or by its name', { ...ENTRY, 'test/a.js': "import 'calc';" }, 'npm run build'],
  ['the command names it', { 'package.json': manifest('mocha dist') }, 'npm run build'],
  ['it lies beside the source', { 'a.ts': '', 'a.js': '', '.gitignore': '/a.js' }, 'npm run build'],
  ['the command builds', { ...OF_DIST, 'package.json': manifest('tsc && mocha') }, 'its own'],
  [
    'the command only checks types',
    { ...OF_DIST, 'package.json': manifest('tsc && mocha'), 'tsconfig.json': '{ "noEmit": true }' },
    'npm run build',
  ],
  [
    'an alias leads the name to the source',
    { ...ENTRY, 'test/a.js': "import 'calc';", 'vitest.config.js': 'alias' },
    'none',
  ],
  ['the tests import the source', { ...ENTRY, 'test/a.js': "import '../src/a.js'; is(x, 'dist');" }, 'none'],
  ['the output is committed', { ...OF_DIST, '.gitignore': '' }, 'none'],
])('finds the build where %s', async (_, files, expected) => {
  const root = repositoryWith({ 'package.json': manifest('mocha'), '.gitignore': 'dist\n', 'dist/a.js': '', ...files });
  const repository = await openRepository(root, { exclude: [] });
  const build = await buildOf(check('test', 'npm test'), repository, await repository.snapshot());
  expect(build ? (build.step?.run ?? 'its own') : 'none').toBe(expected);
});

it.each<[Record<string, string>, string | undefined]>([
  [{ build: 'rm -rf dist && tsc' }, 'npm run build'],
  [{ build: 'prisma migrate deploy && tsc' }, undefined],
  [{ build: 'tsc', postbuild: 'aws s3 sync dist s3://site' }, undefined],
  [{ build: 'node scripts/build.js' }, undefined],
])('runs no build that also deploys or uses a database: %j', (scripts, run) => {
  const root = folderWith({ 'package.json': packageWith(scripts), 'scripts/build.js': "require('pg');" });
  expect(buildCommandIn(root, root)).toBe(run);
});
