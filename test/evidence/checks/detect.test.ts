import { describe, expect, it } from 'vitest';
import { commandsOf } from '../../../src/evidence/checks/commands.ts';
import { detectChecks } from '../../../src/evidence/checks/detect.ts';
import { type Files, folderWith } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { checkOf } from './running.ts';

const scripts = (named: Record<string, string>, more = {}) => JSON.stringify({ scripts: named, ...more });
const TESTED = scripts({ test: 'vitest' });
const MONOREPO = {
  'package.json': scripts({}, { workspaces: ['packages/*'] }),
  'packages/a/package.json': TESTED,
  'packages/b/package.json': scripts({ test: 'jest' }),
};

describe('detectChecks', () => {
  it.each<[string, Files, string[]]>([
    ['an empty folder', {}, []],
    ['a damaged manifest', { 'package.json': '{"scripts":' }, []],
    ["npm's placeholder", { 'package.json': scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
    [
      'scripts',
      { 'package.json': scripts({ lint: 'eslint .', typecheck: 'tsc', test: 'jest' }), 'pnpm-lock.yaml': '' },
      ['test: pnpm test', 'lint: pnpm run lint', 'types: pnpm run typecheck'],
    ],
    [
      'a linter that the tests begin with',
      { 'package.json': scripts({ lint: 'eslint .', typecheck: 'tsc', test: 'npm run lint && jest && tsc' }) },
      ['test: npm test', 'types: npm run typecheck'],
    ],
    [
      'a linter whose failure the tests ignore',
      { 'package.json': scripts({ lint: 'eslint .', test: 'npm run lint; jest' }) },
      ['test: npm test', 'lint: npm run lint'],
    ],
    [
      'scripts that watch or rewrite',
      {
        'package.json': scripts({
          test: 'jest --watch',
          'test:ci': 'jest',
          lint: 'npm run tidy',
          tidy: 'eslint --fix .',
          typecheck: 'tsc -w',
        }),
      },
      ['test: npm run test:ci'],
    ],
    ['npm workspaces', MONOREPO, ['test: npm test --workspaces --if-present']],
    ['Yarn workspaces', { ...MONOREPO, 'yarn.lock': '' }, ['test: yarn workspaces run test']],
    [
      'Yarn workspaces of which one has no tests',
      { ...MONOREPO, 'yarn.lock': '', 'packages/c/package.json': '{}' },
      ['test: yarn test in packages/a', 'test-packages-b: yarn test in packages/b'],
    ],
    [
      'a task that only Turborepo knows',
      {
        ...MONOREPO,
        'package.json': scripts({}, { workspaces: ['packages/*'], devDependencies: { turbo: '2' } }),
        'turbo.json': '{"tasks":{"test":{}}}',
      },
      ['test: npx --no-install turbo run test'],
    ],
    [
      'Nx with no scripts',
      { 'package.json': scripts({}, { devDependencies: { nx: '22' } }), 'nx.json': '{}', 'pnpm-lock.yaml': '' },
      ['test: pnpm exec nx run-many -t test'],
    ],
    ['Bun with no script', { 'package.json': '{}', 'bun.lock': '', 'src/a.test.ts': '' }, ['test: bun test']],
    ['Bun with no tests', { 'package.json': '{}', 'bun.lock': '' }, []],
    [
      'a runner with no script',
      { 'package.json': scripts({}, { devDependencies: { ava: '6' } }) },
      ['test: npx --no-install ava'],
    ],
    [
      "a part's script before the root's runner",
      { 'package.json': scripts({}, { devDependencies: { jest: '30' } }), 'web/package.json': TESTED },
      ['test: npm test in web'],
    ],
    [
      'a go.work',
      {
        'go.work': '\uFEFFuse .\r\nuse (\r\n\t"./a b" // c\r\n\t../other\r\n\t// ./old\r\n\ttools\r\n)\r\n',
        'go.mod': '',
      },
      ["test: go test ./... './a b/...' ./tools/..."],
    ],
    [
      'two languages at the root',
      { 'package.json': TESTED, 'go.mod': '' },
      ['test: npm test', 'test-go: go test ./...'],
    ],
    [
      'parts in folders, but not examples',
      { 'api/go.mod': '', 'web/package.json': TESTED, 'examples/package.json': TESTED },
      ['test: npm test in web', 'test-api: go test ./... in api'],
    ],
    [
      'a virtual environment',
      { 'pyproject.toml': '[tool.pytest]\n[tool.ruff]\n[tool.mypy]', '.venv/bin/python': '', '.venv/bin/ruff': '' },
      ['test: .venv/bin/python -m pytest', 'lint: .venv/bin/ruff check --no-fix .'],
    ],
    [
      'a virtual environment of Windows',
      { 'pyproject.toml': '[tool.pytest]\n[tool.ruff]', '.venv/Scripts/python.exe': '', '.venv/Scripts/ruff.exe': '' },
      ['test: .venv/Scripts/python -m pytest', 'lint: .venv/Scripts/ruff check --no-fix .'],
    ],
    [
      'Python without pytest',
      { 'tests/test_a.py': '', '.venv/bin/python': '' },
      ['test: .venv/bin/python -m unittest discover -s tests'],
    ],
    ['a Cargo workspace', { 'Cargo.toml': '[workspace]' }, ['test: cargo test --workspace --no-fail-fast']],
    ['a Makefile alone', { Makefile: 'test: build\n\t./run\n' }, ['test: make test']],
  ])('reads %s', (_what, files, expected) => {
    const found = detectChecks(folderWith(files));
    expect(found.map(({ name, run, cwd }) => `${name}: ${run}${cwd === '.' ? '' : ` in ${cwd}`}`)).toEqual(expected);
  });

  it.skipIf(lacks('uv')).each([
    ['[dependency-groups]\ndev = ["pytest>=8"]\ntest = ["pytest"]', 'uv run pytest'],
    ['[dependency-groups]\ndev = [\n  # "pytest",\n]\ntests = [\n  "pytest",\n]', 'uv run --group=tests pytest'],
    ['[project.optional-dependencies]\nall = ["pytest"]\ntest = ["pytest"]', 'uv run --extra=test pytest'],
    ['[tool.uv.workspace]\n[tool.pytest]', 'uv run --all-packages pytest'],
  ])('has uv install what the tests need: %#', (pyproject, expected) => {
    expect(detectChecks(folderWith({ 'pyproject.toml': pyproject, 'uv.lock': '' }))[0]?.run).toBe(expected);
  });

  it("knows where Maven's reports are", () => {
    expect(detectChecks(folderWith({ 'pom.xml': '' }))[0]?.junit).toContain('surefire');
  });
});

describe('commandsOf', () => {
  it.each<[string, Files, string[]]>([
    [
      'npm test',
      { 'package.json': scripts({ test: 'tsc && vitest run' }) },
      ['npm test', 'npm run test', 'npx vitest'],
    ],
    ['npm test --workspaces', MONOREPO, ['npm test', 'npm run test', 'npx vitest', 'npx jest']],
    ['node --import tsx --test test/*.ts', {}, ['node --import tsx --test', 'node --test']],
    ['make test', { Makefile: 'test:\n\t@uv run pytest -q\n' }, ['make test', 'uv run pytest']],
    ['cd api && CGO_ENABLED=0 go test ./...', {}, ['go test']],
    ['python3 -m pytest -q', {}, ['python3 -m pytest', 'pytest', 'python -m pytest']],
    ['bash -o pipefail -c "mix test"', {}, ['mix test']],
    ['sh scripts/test.sh', {}, ['sh scripts/test.sh']],
  ])('allows %s', (run, files, expected) => {
    expect(commandsOf(checkOf(run), folderWith(files)).sort()).toEqual(expected.sort());
  });

  it.each([
    'bash -c "$COMMAND"',
    'node -e "f()"',
    'node --import tsx "$FILE"',
    'python3 -W error "$FILE"',
    'npm run "$SCRIPT"',
    'uv run python',
    'yarn',
    'npm install',
    'make',
  ])('allows no prefix of %s, which could run anything', (run) => {
    expect(commandsOf(checkOf(run), folderWith({}))).toEqual([]);
  });
});
