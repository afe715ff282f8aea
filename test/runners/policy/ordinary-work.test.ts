import { describe, expect, it } from 'vitest';
import { rulingOn } from '../../../src/runners/policy/approvals.ts';
import { commandRefusal } from '../../../src/runners/policy/refusals.ts';
import { folderWith, writeFiles } from '../../support/project.ts';
import { WRITER } from '../contract/harness.ts';

const json = JSON.stringify;
const installed = (...tools) => Object.fromEntries(tools.map((tool) => [`node_modules/.bin/${tool}`, '']));

const WORKSPACE = {
  ...installed('tsc', 'turbo', 'nx', 'prisma', 'vercel', 'odd-tool', 'dotenv', 'run-s', 'concurrently'),
  'package.json': json({
    workspaces: ['packages/*'],
    scripts: {
      build: 'turbo run build',
      'build:release': 'rm -rf dist && NODE_OPTIONS=--no-warnings tsc -p release',
      'build:site': 'tsc',
      'postbuild:site': 'vercel --prod',
      'build:odd': 'odd-tool src',
      'build:all': 'run-s build:release build:site',
      'check:all': 'concurrently -n a,b "npm:format" "tsc"',
      'clean:home': 'rm -rf ~/.cache',
      'test:db': 'dotenv -- prisma migrate reset',
      'test:staging': 'playwright test',
      'build:next': 'npm run with-env next build',
      'with-env': 'dotenv -e .env --',
      format: 'prettier --write .',
      generate: 'prisma generate && node scripts/icons.js',
      'generate:rows': 'node scripts/rows.js',
      lint: 'npm run lint:inner',
      'lint:inner': 'sh scripts/lint.sh',
      odd: 'odd-tool src',
      sync: 'node scripts/icons.js',
      prisma: 'prisma',
      loop: 'npm run loop && curl localhost',
      setup: 'npm install',
    },
  }),
  'scripts/icons.js': '',
  'scripts/rows.js': "const { Client } = require('pg');",
  'scripts/lint.sh': 'set -e\ncd "$(dirname "$0")/.."\nif [ -n "$CI" ]; then eslint . "$@"; fi\nnpm run format',
  'packages/core/package.json': json({ name: '@acme/core', scripts: { build: 'tsc', test: 'vitest run', e2e: 'tsc' } }),
  'packages/web/package.json': json({
    name: 'web',
    scripts: { build: 'vite build', test: 'npm publish', ship: 'vercel', docs: 'typedoc' },
  }),
  'packages/api/project.json': json({
    targets: { compile: { command: 'tsc' }, lint: { executor: '@nx/eslint:lint' }, bundle: { command: 'ssh host' } },
  }),
  'turbo.json': `{ // The tasks.\n"tasks": ${json({ build: { dependsOn: ['^build'] }, test: {}, e2e: { dependsOn: ['web#ship'] } })} }`,
  'nx.json': json({ targetDefaults: { docs: { dependsOn: ['^ship'] } } }),
  Makefile: [
    'PY ?= uv run python',
    'all: gen\n\tgo build ./...',
    'gen:\n\t@$(PY) tools/gen.py',
    'check: all upload',
    'upload:\n\ttwine upload dist/*',
    'fmt:\n\t$(FORMATTER) .',
  ].join('\n'),
};
const root = folderWith(WORKSPACE);
const scope = { root, policy: WRITER };

it.each([
  'pnpm --filter core test',
  'pnpm -F @acme/core run build',
  'pnpm -C packages/web build',
  'pnpm -r build',
  'npm -w @acme/core run build',
  'npm run build --workspace=packages/web',
  'yarn workspace web build',
  'yarn workspaces foreach -A run build',
  'bun --filter web build',
  'cd packages/core && npm test',
  'pnpm exec tsc',
  'pnpm --filter core exec tsc --noEmit',
  'npx tsc',
  'pnpm turbo run build',
  'npx turbo test --filter=@acme/core',
  'npx nx run-many -t compile',
  'npx nx run api:lint',
  'npm run build',
  'npm run build:release',
  'npm run build:odd',
  'npm run build:next',
  'npm run check:all',
  'npm run generate',
  'npm run lint',
  'npm run prisma -- generate',
  'make',
  'make -j 2 gen',
  'uv run ruff format .',
  'uv run --package core python -m pytest',
  'poetry run python -c "print(1)"',
  'go vet ./... && go generate ./... && go mod tidy && go get example.com/a',
  'cargo clippy --all-targets && cargo add serde',
  './mvnw -q -pl core test-compile',
  './gradlew :app:test --tests Sum',
  'node -e "console.log(require(\'./src/release.js\'))"',
  'node probe.js',
  'node test/migrate.test.js',
  "python3 - <<'E'\nprint(f'${1}')\nE",
  'python manage.py makemigrations',
  'npm ls zod',
])('allows %j', (line) => {
  expect([commandRefusal(line, scope), rulingOn(line, scope)]).toEqual([undefined, { allowed: true, line }]);
});

it.each([
  ['pnpm --filter web test', '`npm publish`, which the script "test" runs, may publish'],
  ['pnpm -r test', 'npm publish'],
  ['pnpm --filter "core..." test', 'npm publish'],
  ['npm test -w web', 'npm publish'],
  ['(cd packages/core); cd packages/web; npm test', 'npm publish'],
  ['npm run build:site', 'vercel --prod'],
  ['npm run build:all', 'vercel --prod'],
  ['npx turbo run e2e --filter=@acme/core', 'vercel'],
  ['npx nx docs web', 'vercel'],
  ['npx nx run api:bundle', 'ssh host'],
  ['npx nx release', 'may publish'],
  ['npm run test:db', 'use a database'],
  ['npm run generate:rows', 'use a database'],
  ['npm run prisma -- migrate deploy', 'use a database'],
  ['npm run test:staging', 'may publish'],
  ['npm run odd', 'not known'],
  ['npm run sync', 'not known'],
  ['node scripts/icons.js', 'not known'],
  ['npm run clean:home', 'not known'],
  ['npm run loop', 'curl'],
  ['npm run setup', 'install scripts'],
  ['npm run format --script-shell=other', 'not known'],
  ['npx cowsay', 'not installed'],
  ['npx prettier .', 'not installed'],
  ['pnpm dlx tsc', 'not known'],
  ['uv run --with requests python a.py', 'not known'],
  ['go run example.com/tool@latest', 'not known'],
  ['make check', 'twine upload'],
  ['make fmt', 'not known'],
  ['make gen PY=ssh', 'ssh'],
  ['python manage.py migrate', 'use a database'],
  ['python -m pip install requests', 'not known'],
  ['node deploy.js', 'may publish'],
  ['./mvnw deploy', 'may publish'],
  ['./gradlew publishToMavenLocal', 'may publish'],
  ['cargo install ripgrep', 'not known'],
  ['go install ./...', 'not known'],
  ['cp other.json package.json && npm run build', 'in the next'],
])('refuses %j', (line, why) => {
  expect(rulingOn(line, scope)).toMatchObject({ allowed: false, reason: expect.stringContaining(why) });
});

it('judges a script as it is now, and refuses what a damaged task file hides', () => {
  const edited = { ...scope, root: folderWith(WORKSPACE) };
  const allowed = () => ['npm run format', 'npx turbo build'].map((line) => rulingOn(line, edited).allowed);
  expect(allowed()).toEqual([true, true]);
  writeFiles(edited.root, { 'package.json': json({ scripts: { format: 'npm publish' } }), 'turbo.json': '{"tasks' });
  expect(allowed()).toEqual([false, false]);
});

it("holds an agent file's rule in another spelling", () => {
  const policy = { ...WRITER, deniedUses: ['Bash(npx tsc:*)', 'Bash(pnpm run format:*)'] };
  for (const line of ['pnpm exec tsc', 'pnpm format'])
    expect(commandRefusal(line, { root, policy })).toMatch(/forbids/);
});

describe('a dependency', () => {
  const managedBy = (lockfile, policy = WRITER) => ({
    root: folderWith({ 'package.json': '{}', [lockfile]: '' }),
    policy,
  });

  it.each([
    [
      'package-lock.json',
      'npm i -D a@1 2>&1 | tail; npm rm b',
      'npm i -D a@1 --ignore-scripts 2>&1 | tail; npm rm b --ignore-scripts',
    ],
    [
      'pnpm-lock.yaml',
      'echo é😀; pnpm -w add @a/b # new',
      'echo é😀; pnpm -w add @a/b --config.ignore-scripts=true --config.strict-dep-builds=false # new',
    ],
    ['poetry.lock', 'ls && timeout 9 poetry add a', 'ls && POETRY_INSTALLER_ONLY_BINARY=:all: timeout 9 poetry add a'],
  ])('is added with scripts off, beside %s', (lockfile, typed, line) => {
    for (const given of [typed, line]) expect(rulingOn(given, managedBy(lockfile))).toEqual({ allowed: true, line });
  });

  it.each([
    'npm install -g a',
    'npm -g install a',
    'npm install a --location=global',
    'npm install a --prefix ..',
    'npm install a --ignore-scripts=false',
    'npm install a --ignore-scripts false',
    'npm install -- a',
    'npm install someone/repo',
    'npm install git+file:///repo',
    'npm ci',
    'npm rebuild',
    'pnpm add a',
    'uv add a',
    'sh -c "npm install a"',
  ])('is not added by %j', (line) => {
    expect(rulingOn(line, managedBy('package-lock.json')).allowed).toBe(false);
  });

  it('runs its scripts where the user has allowed the command', () => {
    const allowing = managedBy('package-lock.json', { ...WRITER, allow: ['npm install'] });
    expect(rulingOn('npm install a', allowing)).toEqual({ allowed: true, line: 'npm install a' });
  });
});
