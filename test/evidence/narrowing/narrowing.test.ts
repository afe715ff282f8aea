import { describe, expect, it } from 'vitest';
import { narrowedCheck } from '../../../src/evidence/narrowing/adjustments.ts';
import { check } from '../measurer/project.ts';

type Texts = Record<string, string>;
const CODE = ['src/a.ts', 'src/b.ts', 'src/a.py', 'test/a.test.ts'];

async function narrows(run: string, before: Texts, change: Texts, itemised = false): Promise<boolean> {
  const after = { ...before, ...change };
  const found = await narrowedCheck(
    { before: check('c', run), after: check('c', run), itemised, stoppedTests: 0 },
    {
      before: async (path) => before[path] ?? '',
      after: async (path) => after[path] ?? '',
      changed: Object.keys(change),
      files: [...CODE, ...Object.keys(after)],
    },
  );
  for (const { files } of found) expect(Object.keys(change)).toEqual(expect.arrayContaining(files ?? ['none']));
  return found.length > 0;
}

const scripts = (check: string, more: Texts = {}) => ({
  'package.json': JSON.stringify({ scripts: { check, ...more } }),
});

describe('a script', () => {
  it.each([
    ['eslint .', 'eslint . || true', true],
    ['eslint .', 'eslint . || echo failed', true],
    ['eslint .', 'eslint .; exit 0', true],
    ['eslint .', 'exit 0; eslint .', true],
    ['eslint .', 'eslint . 2>&1 | tail', true],
    ['eslint . && tsc', 'eslint . && tsc || true', true],
    ['eslint . && tsc', 'eslint .', true],
    ['eslint .', 'echo ok', true],
    ['eslint src', 'eslint src/a.ts', true],
    ['eslint .', 'eslint . --ignore-pattern src/a.ts', true],
    ['eslint . --max-warnings 0', 'eslint . --max-warnings 50', true],
    ['eslint . --max-warnings 0', 'eslint .', true],
    ['ruff check', 'ruff check --exit-zero', true],
    ['cargo clippy -- -D warnings', 'cargo clippy', true],
    ['rspec', 'rspec --only-failures --filter fast', true],
    ['eslint src', 'eslint src test', false],
    ['eslint src test', 'npx eslint . --cache', false],
    ['eslint .', 'eslint . && tsc', false],
    ['eslint .', 'eslint . --ignore-pattern dist', false],
    ['eslint .', 'rm -rf out || true; eslint .', false],
    ['eslint .', 'eslint . || (echo failed && exit 1)', false],
    ['eslint . --max-warnings 50', 'eslint . --max-warnings 0', false],
    ['eslint . || true', 'eslint src || true', false],
    ['echo "Error: no test specified" && exit 1', 'vitest run', false],
  ])('%j to %j narrows: %s', async (before, after, expected) => {
    expect(await narrows('npm run check', scripts(before), scripts(after))).toBe(expected);
  });

  it.each([
    ['jest', 'jest -u', true],
    ['jest', 'jest || true', true],
    ['c8 --lines 90 mocha', 'c8 --lines 10 mocha', true],
    ['mocha', 'vitest run', false],
    ['jest a.test.js', 'jest --testPathIgnorePatterns src', false],
  ])('whose tests are all accounted for, %j to %j, narrows: %s', async (before, after, expected) => {
    expect(await narrows('npm run check', scripts(before), scripts(after), true)).toBe(expected);
  });

  it('is followed through other scripts, workspaces, make and shell files', async () => {
    expect(
      await narrows('npm run check', scripts('npm run x', { x: 'tsc' }), scripts('npm run x', { x: 'tsc || :' })),
    ).toBe(true);
    expect(await narrows('npm run check', scripts('tsc'), scripts('npm run x', { x: 'tsc', other: 'tsc || :' }))).toBe(
      false,
    );
    const member = (text: string) => ({ 'packages/a/package.json': scripts(text)['package.json'] });
    expect(await narrows('pnpm -r check', member('tsc'), member('true'))).toBe(true);
    const make = (recipe: string) => ({ Makefile: `check: lint\n\nlint:\n\t${recipe}\n\t@echo done\n` });
    expect(await narrows('make check', make('mypy .'), make('-mypy .'))).toBe(true);
    expect(await narrows('make check', make('mypy .'), make('@mypy .'))).toBe(false);
    expect(await narrows('sh ci.sh', { 'ci.sh': 'set -e\nmypy .\ntsc\n' }, { 'ci.sh': 'mypy .\ntsc\n' })).toBe(true);
    expect(await narrows('sh ci.sh', { 'ci.sh': 'mypy .\n' }, { 'ci.sh': 'set -e\nmypy .\necho done\n' })).toBe(false);
  });
});

describe("a tool's settings", () => {
  const flat = (text: string) => `import js from '@eslint/js';\nexport default [js.configs.recommended, { ${text} }];`;
  const ts = (options: string, more = '') => `// Ours.\n{ "compilerOptions": { ${options} }, ${more} }`;

  it.each([
    ['eslint .', 'eslint.config.js', flat(''), flat("rules: { 'no-undef': 'off' }"), true],
    [
      'eslint .',
      'eslint.config.js',
      flat("rules: { eqeqeq: ['error', 'always'] }"),
      flat("rules: { eqeqeq: ['warn', 'always'] }"),
      true,
    ],
    ['eslint .', 'eslint.config.js', flat("rules: { eqeqeq: 'error' }"), flat('rules: {}'), true],
    ['eslint .', 'eslint.config.js', flat(''), flat("ignores: ['src/a.ts']"), true],
    ['eslint .', '.eslintrc.yml', 'rules:\n  eqeqeq: 2\n', 'rules:\n  eqeqeq: 0\n', true],
    ['eslint .', '.eslintignore', '', 'src/\n', true],
    [
      'eslint .',
      'eslint.config.js',
      flat(''),
      flat("ignores: ['dist/**'], rules: { a: 'warn', b: ['error', { max: 0 }] }"),
      false,
    ],
    [
      'eslint .',
      'eslint.config.js',
      flat(''),
      flat("files: ['test/**'], languageOptions: { globals: { it: 'readonly' } }"),
      false,
    ],
    ['tsc', 'eslint.config.js', flat(''), flat("rules: { 'no-undef': 'off' }"), false],
    ['tsc', 'tsconfig.json', ts('"strict": true'), ts('"strict": false'), true],
    ['tsc', 'tsconfig.json', ts('"strict": true'), ts(''), true],
    ['tsc', 'tsconfig.json', ts('"strict": true'), ts('"strict": true, "noImplicitAny": false'), true],
    ['tsc', 'tsconfig.json', ts(''), ts('', '"exclude": ["src/b.ts"]'), true],
    ['tsc', 'tsconfig.json', ts('', '"include": ["src", "test"]'), ts('', '"include": ["src"]'), true],
    ['tsc', 'tsconfig.json', ts('"noImplicitAny": true, "noEmit": true'), ts('"strict": true, "lib": ["dom"]'), false],
    ['tsc', 'tsconfig.json', ts('', '"include": ["src"]'), ts('', '"include": ["src/**/*", "test"]'), false],
    ['tsc', 'tsconfig.build.json', '', ts('', '"exclude": ["test"]'), false],
    ['tsc', 'src/a.ts', 'let a;', '// @ts-nocheck\nlet a;', true],
    ['biome check', 'biome.json', '{}', '{ "linter": { "enabled": false } }', true],
    ['ruff check', 'pyproject.toml', '[tool.ruff.lint]\n', '[tool.ruff.lint]\nignore = [\n  "E501",\n]\n', true],
    ['ruff check', 'ruff.toml', 'lint.select = ["E", "F"]', 'lint.select = ["E"]', true],
    ['ruff check', 'ruff.toml', 'lint.select = ["E501"]', 'lint.select = ["E", "I"]', false],
    [
      'ruff check',
      'pyproject.toml',
      '[project]\n',
      '[project]\ndependencies = ["a>=1"]\n[tool.other]\nignore = ["E1"]\n',
      false,
    ],
    [
      'mypy .',
      'mypy.ini',
      '[mypy]\nstrict = True\n',
      '[mypy]\nstrict = True\n[mypy-a.*]\nignore_errors = True\n',
      true,
    ],
    ['mypy .', 'mypy.ini', '[mypy]\n', '[mypy]\n[mypy-yaml.*]\nignore_missing_imports = True\n', false],
    ['cargo clippy', 'Cargo.toml', '[package]\n', '[package]\n[lints.clippy]\nall = "allow"\n', true],
    [
      'pytest',
      'pytest.ini',
      '[pytest]\naddopts = --cov-fail-under=90\n',
      '[pytest]\naddopts = --cov-fail-under=9\n',
      true,
    ],
    ['jest', 'package.json', '{"jest":{"coverageThreshold":{"global":{"lines":90}}}}', '{"jest":{}}', true],
    [
      'jest',
      'package.json',
      '{"jest":{"coverageThreshold":{"global":{"lines":90}}}}',
      '{"jest":{"coverageThreshold":{"global":{"lines":95}}}}',
      false,
    ],
  ])('%s, %s, case %#', async (run, path, before, after, expected) => {
    expect(await narrows(run, { [path]: before }, { [path]: after })).toBe(expected);
  });

  it('may move to another file', async () => {
    const before = { '.eslintrc.json': '{ "rules": { "eqeqeq": 2, "no-undef": "off" } }' };
    const change = { '.eslintrc.json': '', 'eslint.config.js': flat("rules: { eqeqeq: 'error', 'no-undef': 'off' }") };
    expect(await narrows('eslint .', before, change)).toBe(false);
  });
});
