// The main job, with no config, in projects that real package managers installed.
import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { environmentAt } from '../../src/project/copy/environment.ts';
import { development, passAll, testing } from '../support/calculator.ts';
import type { Cast } from '../support/cast.ts';
import { contentsOf, type Files, folderWith, git, repositoryWith, scratchFolder } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { toolSet } from '../support/tools.ts';

const tools = toolSet('managers-newest');
const sh = (cwd: string, command: string) =>
  execSync(command, { cwd, env: environmentAt(cwd), encoding: 'utf8', stdio: 'pipe' });
const json = (value: object) => JSON.stringify(value, null, 2);

interface Project {
  files: () => Files;
  install: string;
  /** Installs again, and then overwrites an installed file in place. */
  reinstall: string;
  /** The project's own test command, which the developer runs too. */
  test: string;
  /** Adds `double`, with one test that needs it and one that does not. */
  feature: Files;
  regression: Files;
  /** Ignored files that the project's own command rewrites. */
  caches: RegExp;
}

function tarball(): Buffer {
  const folder = folderWith({
    'package/package.json': json({ name: 'two', version: '1.0.0', bin: 'index.js' }),
    'package/index.js': 'module.exports = 2;',
  });
  return execSync('tar -cz package', { cwd: folder });
}

const member = (name: string, dependencies: object) =>
  json({
    name,
    version: '1.0.0',
    type: 'module',
    main: 'index.js',
    scripts: { test: 'vitest run --globals' },
    dependencies,
  });
const ADD = 'export const add = (a, b) => a + b;\n';

function workspace(manager: string, install: string, more: Files = {}): Project {
  const sibling = manager === 'npm' ? '*' : 'workspace:*';
  return {
    files: () => ({
      '.gitignore': 'node_modules\n.turbo\n.yarn\n',
      'package.json': json({
        name: 'shop',
        private: true,
        packageManager: `${manager}@${sh(scratchFolder(), `${manager} --version`).trim()}`,
        workspaces: ['packages/*'],
        scripts: { test: 'turbo run test' },
      }),
      'turbo.json': json({ tasks: { test: { dependsOn: ['^test'] } } }),
      'packages/core/two.tgz': tarball(),
      'packages/core/package.json': member('core', { two: 'file:./two.tgz' }),
      'packages/core/index.js': ADD,
      'packages/core/add.test.js': "import { add } from './index.js';\nit('adds', () => expect(add(2, 0)).toBe(2));\n",
      'packages/app/package.json': member('app', { core: sibling }),
      'packages/app/sum.test.js': "import { add } from 'core';\nit('sums', () => expect(add(2, 3)).toBe(5));\n",
      ...more,
    }),
    install,
    reinstall: `${install} --force && echo '// patched' >> $(cd packages/core && node -p "require.resolve('two')")`,
    test: `${manager} run test`,
    feature: {
      'packages/core/index.js': `import two from 'two';\n${ADD}export const double = (n) => n * two;\n`,
      'packages/app/double.test.js': `import * as core from 'core';
it('test_doubles', () => expect(core.double(2)).toBe(4));
it('test_idle', () => expect(core.add(1, 0)).toBe(1));
`,
    },
    regression: { 'packages/core/index.js': `${ADD.replace('+', '-')}export const double = (n) => n * 2;\n` },
    caches: /\.turbo|\.vite|install-state/,
  };
}

const PY_ADD = 'def add(a, b):\n    return a + b\n';
const PY_DOUBLE = '\n\ndef double(n):\n    return n * 2\n';

function python(manager: string, install: string): Project {
  return {
    files: () => ({
      '.gitignore': '.venv\n__pycache__\n*.egg-info\n',
      'pyproject.toml': `[project]\nname = "shop"\nversion = "1.0"\nrequires-python = ">=3.9"\n\n[tool.pytest.ini_options]\n${
        manager === 'uv' ? '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n' : ''
      }`,
      'src/shop/__init__.py': PY_ADD,
      'tests/test_add.py': 'import shop\n\ndef test_sums():\n    assert shop.add(2, 3) == 5\n',
    }),
    install,
    reinstall: `${manager === 'uv' ? 'uv sync --reinstall' : 'poetry install'} && echo '# patched' >> .venv/pyvenv.cfg`,
    test: `${manager} run python -m pytest`,
    feature: {
      'src/shop/__init__.py': PY_ADD + PY_DOUBLE,
      'tests/test_double.py':
        'import shop\n\ndef test_doubles():\n    assert shop.double(2) == 4\n\ndef test_idle():\n    assert shop.add(1, 0) == 1\n',
    },
    regression: { 'src/shop/__init__.py': PY_ADD.replace('+', '-') + PY_DOUBLE },
    caches: /__pycache__|\.pytest_cache/,
  };
}

// With no index to install from, an environment borrows pytest from the Python that it is made of.
const launcher = (venv: string) =>
  `printf '#!%s/bin/python\\nimport pytest\\nraise SystemExit(pytest.console_main())' ${venv} > ${venv}/bin/pytest && chmod +x ${venv}/bin/pytest`;

const PROJECTS: Record<string, Project> = {
  'pnpm and Turborepo': workspace('pnpm', 'pnpm install', { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' }),
  'npm and Turborepo': workspace('npm', 'npm install'),
  'Poetry, whose environment is outside the project': python(
    'poetry',
    `poetry install && ${launcher('$(poetry env info --path)')}`,
  ),
  uv: python('uv', `uv venv --system-site-packages && uv sync && ${launcher('$PWD/.venv')}`),
};

function developer({ test }: Project, write: Files, first = 'true'): Cast {
  const files_changed = Object.keys(write).map((path) => ({ path, change_type: 'modified', summary: 'For double' }));
  const handoff = development({ files_changed, inline_requirements: ['double(2) returns 4'] });
  return {
    testing: (cue) => ({ submit: { handoff: testing(), outcomes: passAll(cue) } }),
    implementation: (cue) => ({
      write,
      run: `${first} && { ${test} || true; }`,
      submit: { handoff, outcomes: [{ id: 'AC1', status: 'pass', tests: ['test_doubles'] }, ...passAll(cue)] },
    }),
  };
}

const codes = (run: Run) => run.findings.map(({ code, subject }) => `${code} ${subject.replace(/.*::/, '')}`);

describe.skipIf(tools.isLacking).each(Object.entries(PROJECTS))('with %s', (_name, project) => {
  let root: string;
  let home: string;
  beforeEach(() => {
    home = scratchFolder();
    const variables = {
      HOME: home,
      PATH: tools.path,
      CI: undefined,
      TURBO_TELEMETRY_DISABLED: '1',
      UV_OFFLINE: '1',
      POETRY_VIRTUALENVS_PATH: join(home, 'envs'),
      POETRY_VIRTUALENVS_OPTIONS_SYSTEM_SITE_PACKAGES: 'true',
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    root = repositoryWith(project.files());
    sh(root, project.install);
    git(root, 'add', '.');
    git(root, 'commit', '--allow-empty', '--message=Lock');
    sh(root, project.test);
  });
  afterEach(() => vi.unstubAllEnvs());

  const environments = () => (project.test.startsWith('poetry') ? contentsOf(join(home, 'envs')) : {});
  const lasting = (files: Record<string, string>) =>
    Object.entries(files).filter(([path]) => !project.caches.test(path) && !(path in project.feature));

  it("verifies a change in a worktree, and leaves every file of the user's as it was", async () => {
    const before = [contentsOf(root), environments()];
    const run = await rehearse(root, developer(project, project.feature, project.reinstall)).start('Add double', {
      quick: true,
      worktree: {},
    });
    expect([run.status, run.reason, codes(run)]).toEqual(['passed', null, ['test_passes_without_change test_idle']]);
    expect([contentsOf(root), environments()]).toEqual(before);
  });

  it('catches a regression in the tree, verifies its repair, and leaves the packages working', async () => {
    const before = lasting({ ...contentsOf(root), ...environments() });
    const [broken, sound] = [{ ...project.feature, ...project.regression }, project.feature].map((write) =>
      developer(project, write),
    );
    const rehearsal = rehearse(root, {
      ...sound,
      implementation: (cue) => (cue.turn === 0 ? broken : sound).implementation(cue),
    });
    const run = await rehearsal.start('Add double', { quick: true });
    expect(rehearsal.cues[1]?.message).toMatch(/sums/);
    expect([run.status, run.reason]).toEqual(['passed', null]);
    expect(run.claims.find(({ id }) => id === 'AC1')).toMatchObject({ status: 'pass', verified: true });
    expect(lasting({ ...contentsOf(root), ...environments() })).toEqual(before);
    expect(sh(root, project.test)).toMatch(/[23] passed/);
  });
});
