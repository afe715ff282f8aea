import { isCodeFile, isTestFile } from '../../protocol/file-kinds.ts';

const TEST_FOLDER = /^specs?\/|(^|\/)(tests?|__\w+__|testdata|e2e|fixtures|test[_-]?(utils?|helpers?|support))\//;
const SNAPSHOT = /\.(snap|snapshot|ambr|golden)$/;
const SET_UP =
  /(^|\/)(conftest\.py|setup[._-]?tests?\.\w+|(jest|vitest|mocha|tests?)[._-]setup\.\w+|tests?\/setup\.\w+)$/i;
const TEST_SUFFIX = /[._](test|spec)\.\w+$|(^|\/)test[_-]?(utils?|helpers?)\.\w+$/;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|(yarn|uv|poetry|Cargo|Gemfile|bun|composer)\.lock|pnpm-[\w-]+\.yaml|pyproject\.toml|requirements[\w.-]*\.txt|setup\.py|go\.(mod|sum|work)|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?)$/;
const CONFIG =
  /(^|\/)(\.[^/]+|[^/]+\.config\.\w+|[tj]sconfig[^/]*\.json|biome\.jsonc?|(GNUm|[Mm])akefile|[Jj]ustfile|(pytest|tox|mypy|ruff|clippy|setup)\.(ini|toml|cfg)|pyrightconfig\.json)$/;
const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(LICEN[CS]E|NOTICE|CHANGELOG|README)[^/]*$/;

/**
 * A test, or what tests stand on: a snapshot, fixture, helper, mock or set-up file.
 * `src/spec/parser.ts` is none of them, whatever its name suggests, unless it holds tests.
 */
export function belongsToTests(path: string, holdsTests: boolean): boolean {
  if ([TEST_FOLDER, SNAPSHOT, SET_UP, TEST_SUFFIX].some((form) => form.test(path))) return !MANIFEST.test(path);
  return isTestFile(path) && (holdsTests || !isCodeFile(path) || /\.(rb|php|cs|kt|swift|scala)$/.test(path));
}

/** Outside the source's usual folders, and named as tests' helpers are. Only its text can tell whether it is one. */
export function isNamedAsHelper(path: string): boolean {
  const named = /(^|[/_.-])(support|helpers?|testing|testlib|matchers?|assert(ion)?s?)[/_.-]/.test(path);
  return named && isCodeFile(path) && !/(^|\/)(src|lib|app)\//.test(path);
}

/** It takes effect by being there, without any test importing it. */
export function actsUnasked(path: string): boolean {
  return SET_UP.test(path) || path.endsWith('_test.go') || path.includes('__mocks__/');
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

export function isConfig(path: string): boolean {
  return MANIFEST.test(path) || CONFIG.test(path);
}

export function isProse(path: string): boolean {
  return PROSE.test(path) && !isCodeFile(path);
}
