// What kind of file is this?
import picomatch from 'picomatch';
import type { FileKind, FileRules } from '../protocol/tree.ts';

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|c|cc|cpp|cxx|h|hpp|mm?|exs?|erl|hs|ml|lua|dart|zig|sh|pl|sql)$/i;
const MANIFEST =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|requirements[\w.-]*\.txt|setup\.py|go\.(mod|work)|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?)$/;
/** These take effect by being there, without any test importing them. */
const SET_UP =
  /(^|\/)(conftest\.py|setup[._-]?tests?\.\w+|(jest|vitest|mocha|tests?)[._-]setup\.\w+|tests?\/setup\.\w+)$|__mocks__\//i;

export const SNAPSHOT = /\.(snap|snapshot|ambr|golden)$/;
/** In the text of a file. */
export const SAYS_GENERATED =
  /@generated|\b(auto-?generated|generated (by|from|with|file|code)|do not edit)\b|^\/\/# sourceMappingURL=/im;

/** The first that fits a path gives its kind. */
const CONVENTIONS: [RegExp, FileKind][] = [
  [/(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go(\.work)?\.sum|[^/]+\.lockb?)$/, 'lockfile'],
  [MANIFEST, 'config'],
  [SET_UP, 'helper'],
  [SNAPSHOT, 'helper'],
  [/[._](test|spec)\.\w+$/, 'test'],
  [
    /(^|\/)(testdata|_*fixtures_*|test[_-]?(utils?|helpers?|support))\/|(^|\/)test[_-]?(utils?|helpers?)\.\w+$/,
    'helper',
  ],
  [/^specs?\/|(^|\/)(tests?|__tests__|e2e|[^/]+\.Tests?)\//, 'test'],
  [/\.(min\.(js|css)|map|pb\.go)$|_pb2\.py$|(^|\/)(node_modules|vendor|dist|__generated__)\//, 'generated'],
  [/(^|\/)__\w+__\//, 'helper'],
  [/[a-z0-9](Tests?|Spec)\.(kt|scala|cs|php|swift)$/, 'test'],
];
/** `src/spec/parser.ts` and `src/test-runner.ts` are no tests, whatever their names suggest, unless they hold some. */
const PERHAPS_A_TEST =
  /(^|\/)(specs?\/|(tests?\.[^/.]+|test[_-][^/]+|[^/]+[._-](test|spec)(-d)?\.[^/]+|[^/]*[a-z0-9](Tests?|Spec)\.(java|groovy))$)/;
const NAMED_AS_HELPER = /(^|[/_.-])(support|helpers?|testing|testlib|matchers?|assert(ion)?s?)[/_.-]/;
const CONFIG =
  /(^|\/)(\.[^/]+|[^/]+\.config\.\w+|[tj]sconfig[^/]*\.json|biome\.jsonc?|(GNUm|[Mm])akefile|[Jj]ustfile|(pytest|tox|mypy|ruff|clippy|setup)\.(ini|toml|cfg)|(pyrightconfig|turbo|nx)\.json)$/;
const LOG =
  /\.log(\.\d+)?$|^(\.[^/]+\/(.*\/)?)?logs?\/.*\.(jsonl?|ndjson|txt)$|[-_.]log\.(txt|jsonl)$|^\.claude\/.*\.jsonl$/;
const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(LICEN[CS]E|NOTICE|CHANGELOG|README)[^/]*$/;

/** What is known of a file beyond its path. What is not known is left out. */
export interface FileFacts {
  /** The config's `files`. */
  rules?: FileRules;
  /** A runner's config loads it before the tests. */
  isPreloaded?: boolean;
  /** A runner gave results for it. */
  hasResults?: boolean;
  holdsTests?: boolean;
  /** The source that the tests exercise imports it. */
  servesSource?: boolean;
  /** Its text asserts something. */
  asserts?: boolean;
}

/** The config decides; then what the runner loads; then what imports the file; and only then its path. */
export function kindOf(path: string, facts: FileFacts = {}): FileKind {
  const rule = facts.rules?.findLast(({ glob }) => picomatch.isMatch(path, glob, { dot: true }));
  if (rule) return rule.kind;
  if (facts.isPreloaded) return 'helper';
  // A runner also gives results for source files, as for doctests.
  if (facts.hasResults && facts.holdsTests) return 'test';
  const usual = usualKind(path, facts);
  if (facts.servesSource && mayServeSource(path, usual)) return 'source';
  return usual === 'test' && (facts.holdsTests === false || !isCode(path)) ? 'helper' : usual;
}

function usualKind(path: string, { holdsTests, asserts }: FileFacts): FileKind {
  const convention = CONVENTIONS.find(([form]) => form.test(path));
  if (convention) return convention[1];
  if (PERHAPS_A_TEST.test(path) && (holdsTests !== false || !isCode(path))) return 'test';
  if (asserts && isCode(path) && NAMED_AS_HELPER.test(path) && !/(^|\/)(src|lib|app)\//.test(path)) return 'helper';
  if (CONFIG.test(path)) return 'config';
  return PROSE.test(path) && !isCode(path) ? 'doc' : 'source';
}

/** Whether it would make a difference that the source imports this file. */
export function mayServeSource(path: string, kind: FileKind): boolean {
  const isImportable = isCode(path) || path.endsWith('.json');
  return isImportable && (isOfTests(kind) || kind === 'config') && !MANIFEST.test(path) && !actsUnasked(path);
}

/** A test, or what tests stand on: a snapshot, fixture, helper, mock or set-up file. */
export function isOfTests(kind: FileKind): boolean {
  return kind === 'test' || kind === 'helper';
}

/** Written in a programming language, whatever it is for. */
export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Named as what a hook or a running program appends to. One that lies among the tests may be what they expect. */
export function isLog(path: string): boolean {
  return LOG.test(path) && !/change[-_]?logs?/i.test(path) && !liesAmongTests(path);
}

/** By its folder alone, whatever its own name suggests. */
export function liesAmongTests(path: string): boolean {
  return isOfTests(kindOf(path.replace(/[^/]*$/, 'file')));
}

/** It takes effect by being there, without any test importing it. */
export function actsUnasked(path: string): boolean {
  return SET_UP.test(path) || path.endsWith('_test.go');
}

/** It says which packages are installed. */
export function listsPackages(path: string): boolean {
  return MANIFEST.test(path) || kindOf(path) === 'lockfile';
}
