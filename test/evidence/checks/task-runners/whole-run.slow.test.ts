import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectChecks } from '../../../../src/evidence/checks/detect.ts';
import type { CheckRequest } from '../../../../src/evidence/checks/run-check.ts';
import { contentsOf, type Files, git, repositoryWith, scratchFolder, writeFiles } from '../../../support/project.ts';
import { type ToolSet, toolSet } from '../../../support/tools.ts';
import { type CheckResult, checkOf, run } from '../running.ts';
import {
  CARGO_WORKSPACE,
  GO_WORK,
  GRADLE_PROJECT,
  javascriptWorkspace,
  MAVEN_REPOSITORY,
  mavenProject,
  POETRY_PROJECT,
  UV_WORKSPACE,
  type Workspace,
} from './projects.ts';

const QUIET = {
  TURBO_TELEMETRY_DISABLED: '1',
  DO_NOT_TRACK: '1',
  NX_DAEMON: 'false',
  npm_config_update_notifier: 'false',
};
const OFFLINE = {
  UV_OFFLINE: '1',
  GOTOOLCHAIN: 'local',
  GOPROXY: 'off',
  YARN_ENABLE_TELEMETRY: '0',
  npm_config_offline: 'true',
};

// What only costs time: Go compiling its own library for each project, and the JVM optimising for a long life.
const QUICK = {
  GOCACHE: process.env.GOCACHE ?? join(homedir(), '.cache/go-build'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
};

/** A project as its user has it, with a home of their own. */
function open(files: Files, tools: ToolSet, more: NodeJS.ProcessEnv = {}) {
  const root = repositoryWith(files);
  const home = scratchFolder();
  const variables = {
    ...QUIET,
    ...OFFLINE,
    ...QUICK,
    PATH: tools.path,
    HOME: home,
    XDG_CACHE_HOME: join(home, '.cache'),
    ...more,
  };
  const detected = () => {
    const { PATH } = process.env;
    process.env.PATH = tools.path;
    const [check] = detectChecks(root);
    process.env.PATH = PATH;
    return check ?? checkOf('false');
  };
  return {
    root,
    home,
    asUser: (command: string) =>
      execSync(`${command} 2>&1`, {
        cwd: root,
        env: { ...process.env, CI: undefined, ...variables },
        encoding: 'utf8',
      }),
    check: (request: Partial<CheckRequest> = {}) => run(root, detected(), { variables, ...request }),
  };
}

function openWorkspace(tools: ToolSet, workspace: Workspace) {
  const version = execSync(`${workspace.manager} --version`, {
    cwd: scratchFolder(),
    env: { PATH: tools.path },
    encoding: 'utf8',
  });
  const project = open(javascriptWorkspace({ ...workspace, manager: `${workspace.manager}@${version}`.trim() }), tools);
  project.asUser(`${workspace.manager} install`);
  if (/\b(nx|lerna)\b/.test(workspace.script)) {
    mkdirSync(join(project.root, 'node_modules'), { recursive: true });
    symlinkSync(join(tools.folder, 'node_modules/nx'), join(project.root, 'node_modules/nx'));
  }
  git(project.root, 'add', '--all');
  git(project.root, 'commit', '--quiet', '--allow-empty', '--message=Install');
  return project;
}

/** The status of the one test in each part, by the part's folder from the root. */
function byPart({ tests }: CheckResult): Record<string, string> {
  const parts = (tests ?? []).map(({ file, status }) => [/^\w+\/([ab])\//.exec(file)?.[1] ?? file, status]);
  return Object.fromEntries(parts);
}

function contentsOfAll(folders: string[]) {
  const files = folders.filter((folder) => existsSync(folder)).flatMap((folder) => Object.entries(contentsOf(folder)));
  // pnpm 12 notes there how far a failed run got, and has no setting against it.
  return Object.fromEntries(files.filter(([path]) => !path.includes('.pnpm-task-run-state')));
}

const TASKS = { build: { outputs: ['dist/**'], cache: true }, test: { dependsOn: ['^build'], cache: true } };
const turbo = (age: string, test = ['^build', '^test']): Files => ({
  'turbo.json': JSON.stringify({
    [age === 'oldest' ? 'pipeline' : 'tasks']: { ...TASKS, test: { dependsOn: test } },
  }),
});
const NX: Files = {
  'nx.json': JSON.stringify({
    defaultBase: 'main',
    analytics: false,
    targetDefaults: { ...TASKS, build: { cache: true, outputs: ['{projectRoot}/dist'] } },
  }),
};

describe.each(['oldest', 'newest'] as const)('with the %s tools', (age) => {
  const tools = toolSet(`managers-${age}`);
  const java = toolSet(`managers-jvm-${age}`);
  const yarnLinker = (linker: string): Files => ({ '.yarnrc.yml': `nodeLinker: ${linker}\n` });

  const workspaces: Workspace[] = [
    { manager: 'pnpm', script: 'turbo run test --env-mode=strict', builds: true, more: turbo(age) },
    { manager: 'npm', script: 'NODE_OPTIONS=--no-warnings turbo test --filter=...[HEAD]', more: turbo(age) },
    { manager: 'npm', script: 'nx run-many -t test --nx-bail --parallel=1', builds: true, more: NX },
    { manager: 'npm', script: 'nx affected -t test --base HEAD', more: NX },
    { manager: 'pnpm', script: 'pnpm -r test' },
    { manager: 'npm', script: '' },
    { manager: 'bun', script: '' },
    { manager: 'yarn', script: '', more: age === 'newest' ? yarnLinker('pnp') : {} },
    ...(age === 'oldest'
      ? [{ manager: 'yarn', script: 'yarn workspaces run test' }]
      : [
          { manager: 'yarn', script: 'yarn workspaces foreach -Wpt run test', more: yarnLinker('node-modules') },
          {
            manager: 'npm',
            script: 'lerna run test',
            more: { 'lerna.json': '{"version":"1.0.0"}' },
          },
        ]),
  ];

  const cached = workspaces.filter(({ script }) => /^(turbo|nx) run/.test(script));

  it.skipIf(tools.isLacking).each(workspaces)('runs all of a $manager workspace: $script', async (workspace) => {
    const { root, home, asUser, check } = openWorkspace(tools, workspace);
    if (cached.includes(workspace)) asUser(`${workspace.manager} run test`);
    writeFiles(root, { red: '' });
    const theirs = [root, join(home, '.nx')];
    const before = contentsOfAll(theirs);

    const result = await check();
    expect(byPart(result)).toEqual({ a: 'failed', b: 'passed' });
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 1 });
    expect(result.incomplete).toBeUndefined();
    expect(contentsOfAll(theirs)).toEqual(before);
  });

  it.skipIf(tools.isLacking).each(cached)('stores no run of some files as a whole pass: $script', async (workspace) => {
    const { root, asUser, check } = openWorkspace(tools, workspace);
    writeFiles(root, { red: '' });
    const narrowed = await check({ files: ['packages/b/b.test.js'] });
    expect([narrowed.outcome, narrowed.whole, byPart(narrowed)]).toEqual(['passed', false, { b: 'passed' }]);
    expect(() => asUser(`${workspace.manager} run test`)).toThrow('Command failed');
  });

  it.skipIf(tools.isLacking).each([
    ['go.work', GO_WORK, 'go test ./mods/a/... ./mods/b/...'],
    ['a Cargo workspace', CARGO_WORKSPACE, 'cargo test'],
    ['a uv workspace', UV_WORKSPACE, 'uv sync'],
    ['a Poetry project', POETRY_PROJECT, 'poetry install'],
  ])('runs all of %s', async (_what, files, warm) => {
    const { root, asUser, check } = open(files, tools);
    asUser(warm);
    writeFiles(root, { red: '' });
    const before = git(root, 'status', '--short');
    const result = await check({ coverage: true });
    expect(byPart(result)).toEqual({ a: 'failed', b: 'passed' });
    expect(result.incomplete).toBeUndefined();
    expect(git(root, 'status', '--short')).toBe(before);
  });

  describe.skipIf(java.isLacking || (!process.env.CI && !existsSync(join(MAVEN_REPOSITORY, 'junit'))))(
    'on the JVM',
    () => {
      it("runs the modules after a red one in the user's own Maven command", async () => {
        const newestOf = (name: string) =>
          readdirSync(join(MAVEN_REPOSITORY, 'org/apache/maven/plugins', name))
            .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
            .at(-1) ?? '';
        const plugins = ['compiler', 'resources', 'surefire'].map((name) => `maven-${name}-plugin`);
        const { root, home, check } = open(
          mavenProject(Object.fromEntries(plugins.map((name) => [name, newestOf(name)]))),
          java,
          { JAVA_HOME: '' },
        );
        const own = { check: checkOf(`mvn -B -s .mvn/settings.xml -Dmaven.repo.local=${home} test`) };
        writeFiles(root, { red: '' });
        const result = await check(own);
        expect(byPart(result)).toEqual({ a: 'failed', b: 'passed' });
        expect([result.outcome, result.incomplete]).toEqual(['failed', undefined]);

        writeFiles(root, { 'mods/b/src/test/java/BTest.java': 'not Java' });
        expect((await check(own)).incomplete).toContain('failed to build');
      });

      it("runs Gradle's test tasks that are up to date", async () => {
        const cache = scratchFolder();
        const { root, asUser, check } = open(GRADLE_PROJECT, java, { JAVA_HOME: '', GRADLE_USER_HOME: cache });
        asUser('gradle test');
        writeFiles(root, { red: '' });
        const theirs = [join(cache, 'caches/build-cache-1')];
        const before = contentsOfAll(theirs);
        expect(before).not.toEqual({});

        const result = await check();
        expect(byPart(result)).toEqual({ a: 'failed', b: 'passed' });
        expect(result.incomplete).toBeUndefined();
        expect(contentsOfAll(theirs)).toEqual(before);
      });
    },
  );
});

describe.skipIf(toolSet('managers-newest').isLacking)('around the tests', () => {
  const tools = toolSet('managers-newest');

  it('takes a build from the cache of Turborepo only while it is up to date', async () => {
    const workspace = { manager: 'pnpm', script: 'turbo test', builds: true, more: turbo('newest', ['^build']) };
    const { root, asUser, check } = openWorkspace(tools, workspace);
    const [built] = /BUILT \S+/.exec(asUser('pnpm test')) ?? [];
    writeFiles(root, { 'packages/a/dist': null });
    expect(await check()).toMatchObject({ outcome: 'passed', output: expect.stringContaining(`${built}`) });

    writeFiles(root, { 'packages/a/source.js': 'exports.two = 3;' });
    expect(byPart(await check())).toEqual({ a: 'passed', b: 'failed' });
    writeFiles(root, { 'packages/a/source.js': null });
    expect((await check()).incomplete).toContain('a#build');
  });

  it.each([
    { manager: 'pnpm', script: 'pnpm -r build && pnpm -r test', builds: true },
    {
      manager: 'npm',
      script: 'nx run-many -t test -p a b',
      more: { 'nx.json': '{"targetDefaults":{"test":{"dependsOn":["^test"]}}}' },
    },
  ])('says what did not get to run: $script', async (workspace) => {
    const { root, check } = openWorkspace(tools, workspace);
    writeFiles(root, { red: '' });
    const result = await check();
    expect(byPart(result)).toEqual({ a: 'failed' });
    expect(result.incomplete).toMatch(/packages\/b did not get to run|Nx left out/);
  });

  it('says so when a failure hides the second of two test tasks', async () => {
    const scripts = { test: 'node --test', 'test:again': 'node --test' };
    const more = { 'packages/b/package.json': JSON.stringify({ name: 'b', scripts }), 'packages/b/b.test.js': '' };
    const script = 'npm test --workspaces && npm run test:again --workspaces --if-present';
    const { root, check } = openWorkspace(tools, { manager: 'npm', script, more });
    writeFiles(root, { red: '' });
    expect((await check()).incomplete).toContain('later test runner');
  });

  it.each([
    ['pnpm', 'pnpm run missing'],
    ['pnpm', 'pnpm exec missing'],
    ['pnpm', 'turbo test'],
    ['bun', 'bun run missing'],
    ['bun', ''],
    ['yarn', ''],
  ])('knows that %s cannot start: %s', async (manager, script) => {
    const member = (name: string) => JSON.stringify({ name, scripts: { test: 'missing run' } });
    const more = { ...turbo('newest'), 'packages/a/package.json': member('a'), 'packages/b/package.json': member('b') };
    const result = await openWorkspace(tools, { manager, script, more }).check();
    expect(result).toMatchObject({
      outcome: 'cannot_start',
      detail: expect.stringContaining('missing'),
    });
  });

  it("keeps a Turborepo that Node does not start from the user's cache", async () => {
    const { root, asUser, check } = openWorkspace(tools, {
      manager: 'npm',
      script: 'turbo test',
      more: turbo('newest'),
    });
    const native = checkOf(`${asUser('turbo bin').trim().split('\n').at(-1)} test`);
    asUser(native.run);
    writeFiles(root, { red: '' });
    const before = contentsOf(join(root, '.turbo'));
    const result = await check({ check: native });
    expect([byPart(result), result.incomplete]).toEqual([{ a: 'failed' }, expect.stringContaining('packages/b')]);
    expect(contentsOf(join(root, '.turbo'))).toEqual(before);
  });

  it('does not let pnpm install', async () => {
    const more = { 'pnpm-workspace.yaml': 'packages: [packages/*]\npmOnFail: ignore\nverifyDepsBeforeRun: install\n' };
    const { root, check } = openWorkspace(tools, {
      manager: 'pnpm',
      script: 'turbo test',
      more: { ...more, ...turbo('newest') },
    });
    writeFiles(root, { 'packages/c/package.json': '{"name":"c","dependencies":{"a":"workspace:*"}}' });
    expect((await check()).outcome).toBe('passed');
    expect(existsSync(join(root, 'packages/c/node_modules'))).toBe(false);
    expect(git(root, 'status', '--short')).toBe('?? packages/c/\n');
  });
});
