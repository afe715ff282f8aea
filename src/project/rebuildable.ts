// Can the project make this again? What it cannot is kept through a run, so in doubt the answer is no.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { FileRules } from '../protocol/tree.ts';
import { DEPENDENCIES_AND_CACHES, GENERATED_FOLDER_MARKERS } from './git/left-out.ts';
import { namesIn } from './paths.ts';

/** Names that only tools use, beyond those that no snapshot holds. */
const TOOLS_OWN = [
  '.*cache',
  '.nx',
  '.angular',
  '.astro',
  '.docusaurus',
  '.expo',
  '.vite',
  '.stack-work',
  '.pnp.*',
  '__pypackages__',
  'DerivedData',
  'dist-newstyle',
  'htmlcov',
  'playwright-report',
  'storybook-static',
  '*.tsbuildinfo',
  '*.{o,class,pyd}',
];
const BY_NAME = picomatch.makeRe(
  `{${[...DEPENDENCIES_AND_CACHES.map((name) => name.replace(/\/$/, '')), ...TOOLS_OWN].join(',')}}`,
  { dot: true },
);

/** People give these names to folders of their own too. One counts only beside the file of a tool that makes it. */
const BESIDE: [folder: RegExp, file: RegExp][] = [
  [/^(dist|build|coverage|test-results|\.output)$/, /^package\.json$/],
  [/^(dist|build)$/, /^(pyproject\.toml|setup\.py)$/],
  [/^build$/, /^((build|settings)\.gradle(\.kts)?|pubspec\.yaml)$/],
  [/^target$/, /^(Cargo\.toml|pom\.xml|build\.sbt)$/],
  [/^(bin|obj)$/, /\.(cs|fs|vb)proj$/],
  [/^(_build|deps)$/, /^(mix\.exs|dune-project|conf\.py)$/],
  [/^Pods$/, /^Podfile$/],
  [/^\.build$/, /^Package\.swift$/],
];
const BY_PLACE = /(^|\/)(\.yarn\/(cache|unplugged|install-state\.gz)|vendor\/bundle|(tmp|var)\/cache)$/;
/** Folders of any name that say what made them. */
const MARKERS = [...GENERATED_FOLDER_MARKERS, 'conda-meta', 'CMakeFiles'];
const VENDOR_MARKERS = ['autoload.php', 'modules.txt'];

/** Whether the file or folder at `path`, from the project's root, need not be kept. */
export type Rebuildable = (path: string, isFolder: boolean) => boolean;

/** `rules` are the config's `files`, in which `generated` names more. */
export function rebuildableIn(root: string, rules: FileRules = []): Rebuildable {
  const tests = rules.map(({ glob, kind }) => ({
    matches: picomatch(glob, { dot: true }),
    base: picomatch.scan(glob).base,
    isGenerated: kind === 'generated',
  }));
  const isNamed = (path: string): boolean => {
    const at = tests.findLastIndex(({ matches }) => matches(path));
    const hasException = tests.slice(at + 1).some(({ base }) => base.startsWith(`${path}/`));
    return tests[at]?.isGenerated === true && !hasException;
  };
  return (path, isFolder) => {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (BY_NAME.test(name) || BY_PLACE.test(path) || (tests.length > 0 && isNamed(path))) return true;
    return isFolder && isMadeByTool(join(root, path), name);
  };
}

function isMadeByTool(folder: string, name: string): boolean {
  const has = (file: string): boolean => existsSync(join(folder, file));
  const makers = BESIDE.filter(([form]) => form.test(name)).map(([, file]) => file);
  const beside = makers.length > 0 ? namesIn(dirname(folder)) : [];
  const isExplained =
    MARKERS.some(has) ||
    (name === 'vendor' && VENDOR_MARKERS.some(has)) ||
    makers.some((maker) => beside.some((file) => maker.test(file)));
  // A build that was made among its sources, or a checkout of the branch that is published, has work in it.
  return isExplained && !has('.git') && !has('CMakeLists.txt');
}
