// Do a check's tests run against a build, and what makes it?
import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { isSurelyBuilt, mayBeBuilt } from '../../project/copy/ignored-files.ts';
import { isCode, isOfTests, kindOf } from '../../project/files.ts';
import { foldersAbove } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { makefileIn, packageIn, packageManagerIn, recipeOf, textIn, workspacesOf } from '../../project/manifests.ts';
import type { Words } from '../../project/shell/arguments.ts';
import { commandsIn } from '../../project/shell/commands.ts';
import { inlineScripts } from '../../project/shell/inline.ts';
import { leavesOf } from '../../project/shell/leaves.ts';
import { purposeOf } from '../../project/shell/purposes.ts';
import { expandedSteps, ownLeavesOf } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import { runsTests } from '../../protocol/proof.ts';
import type { TreeId } from '../../protocol/tree.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { onlyChecksTypes } from '../checks/linters.ts';
import { runnerCallOf } from '../checks/runner-calls.ts';
import { BUILD_TASK } from '../checks/task-runners/task-names.ts';

export interface Build {
  /** What makes it. Undefined where the check's own command does. */
  step?: Check;
}

/** Paths are from the root. */
interface ProjectFiles {
  root: string;
  tracked: readonly string[];
  ignored: readonly string[];
}

const BUILDER = /^(tsc|tsgo|tsup|tsdown|tshy|unbuild|rollup|esbuild|babel|swc|webpack|microbundle|bunchee)$/;
/** What these do goes beyond the project, or beyond a copy of it. */
const REACHES_OUT = /\b(docker|podman|deploy|publish|push|upload|migrate|install|sudo|eas|electron-builder|tauri)\b/;
const QUOTED = /['"`]([\w@./-]+)['"`]/g;
const SCRIPT = /\.([cm]?js|node)$/;
/** A runner that is told this may find a package's source by its name. */
const LEADS_TO_SOURCE = /\b(alias|moduleNameMapper|tsconfigPaths|conditions)\b/;
const EVERY_PACKAGE: Record<string, string> = {
  npm: 'npm run build --workspaces --if-present',
  pnpm: 'pnpm -r run build',
};

function isBuildStep(words: Words, folder: string): boolean {
  const tools = /^(npx|pnpm|yarn|bunx)$/.test(words[0] ?? '') ? words : words.slice(0, 1);
  return tools.some((word) => BUILDER.test(basename(word))) && !onlyChecksTypes(words, folder);
}

/** Whether the check's own command builds. A task runner builds what its tests depend on. */
function buildsItself(check: Check, root: string): boolean {
  return ownLeavesOf(check.run, join(root, check.cwd), textIn).some(
    ({ words, folder, route }) =>
      isBuildStep(words, folder) ||
      words.some((word) => /^(turbo|nx)$/.test(word)) ||
      (words.includes('build') && !runnerCallOf(words)) ||
      route.some(({ script }) => BUILD_TASK.test(script.name ?? '')),
  );
}

export async function buildOf(check: Check, repository: Repository, tree: TreeId): Promise<Build | undefined> {
  const { root } = repository;
  if (!runsTests(check)) return undefined;
  const [step] = [check.cwd, '.'].flatMap((cwd) => {
    const run = buildCommandIn(join(root, cwd), root);
    return run === undefined ? [] : { name: 'build', run, cwd, paths: [], timeoutMs: check.timeoutMs };
  });
  const build = buildsItself(check, root) ? {} : step && { step };
  if (build === undefined) return undefined;
  const [files, ignored] = await Promise.all([repository.list(tree), repository.ignored(tree)]);
  return testsNeedBuild(check, { root, tracked: [...files.keys()], ignored }) ? build : undefined;
}

/**
 * The command, going on after a step of its build that fails: a compiler that finds fault with a test still builds it.
 * Undefined where it has no such step.
 */
export function despiteBuildErrors(check: Check, root: string): string | undefined {
  const folder = join(root, check.cwd);
  if (!expandedSteps(check.run, folder).some((words) => isBuildStep(words, folder))) return undefined;
  return inlineScripts(check.run, folder, (words, text, at) =>
    isBuildStep(words, at) ? `{ ${text} || true; }` : text,
  );
}

/** Nobody asked for it to be run, so a build that also deploys or migrates is none. */
export function buildCommandIn(folder: string, root: string): string | undefined {
  const run = anyBuildIn(folder, root);
  const leaves = commandsIn(run ?? '').flatMap((command) => leavesOf(command, folder));
  const reachesOut = leaves.some(
    (leaf) => purposeOf(leaf, root) === 'outward' || REACHES_OUT.test(leaf.words.join(' ')),
  );
  return reachesOut ? undefined : run;
}

function anyBuildIn(folder: string, root: string): string | undefined {
  const manager = packageManagerIn(folder) ?? packageManagerIn(root) ?? 'npm';
  const ends = (script: string): boolean => script !== '' && !/--watch\b|\btsc\b.* -w\b/.test(script);
  const has = (at: string, name: string): boolean => ends(packageIn(at)?.scripts[name] ?? '');
  const script = ['build', 'compile'].find((name) => has(folder, name));
  if (script !== undefined) return `${manager} run ${script}`;
  if (workspacesOf(folder).some((member) => has(join(folder, member), 'build'))) return EVERY_PACKAGE[manager];
  return recipeOf(makefileIn(folder).text, 'build') && 'make build';
}

/** Whether the command or a test names something that git does not have, and that a build would make. */
function testsNeedBuild(check: Check, project: ProjectFiles): boolean {
  const { root, tracked, ignored } = project;
  if (builtBesideSource(project).length > 0) return true;
  const isBuilt = (path: string): boolean =>
    foldersAbove(`${path}/`).some((folder) => {
      const entry = `${folder}/`;
      if (!ignored.includes(entry)) return isSurelyBuilt(entry) && SCRIPT.test(path) && !existsSync(join(root, folder));
      return mayBeBuilt(root, entry) && (isSurelyBuilt(entry) || SCRIPT.test(path) || /(^|\/)bin$/.test(folder));
    });

  const packages = [check.cwd, ...workspacesOf(join(root, check.cwd)).map((member) => posix.join(check.cwd, member))];
  const built = packages.map((folder) => manifestOf(root, folder)).filter(({ entries }) => entries.some(isBuilt));
  const settings = tracked.filter((path) => /(^|\/)(vite(st)?|jest)\.config\.\w+$/.test(path));
  const goesByName = !settings.some((path) => LEADS_TO_SOURCE.test(textIn(root, path)));
  const isBuiltPackage = (name: string): boolean => goesByName && built.some((one) => one.name === name);
  if (packages.some((folder) => Object.keys(packageIn(join(root, folder))?.dependencies ?? {}).some(isBuiltPackage)))
    return true;

  const words = expandedSteps(check.run, join(root, check.cwd)).flatMap((step) => step.slice(1));
  if (words.some((word) => isBuilt(posix.join(check.cwd, word)))) return true;
  const namesBuild = (file: string, line: string): boolean =>
    [...line.matchAll(QUOTED)].some(([, text = '']) => {
      const imports = /\b(from|require|import)\b/.test(line);
      if (!text.startsWith('.')) {
        const isPath = /\b(join|resolve|exec\w*|spawn\w*|fork|Command)\(/i.test(line);
        return (imports && isBuiltPackage(text)) || (isPath && isBuilt(posix.join(check.cwd, text)));
      }
      const path = posix.join(posix.dirname(file), text).replace(/\/$/, '');
      return isBuilt(path) || (imports && built.some(({ folder }) => folder === path));
    });
  const isOwn = (path: string): boolean => check.cwd === '.' || path.startsWith(`${check.cwd}/`);
  return tracked
    .filter((path) => isOwn(path) && isCode(path) && isOfTests(kindOf(path)))
    .some((file) =>
      textIn(root, file)
        .split('\n')
        .some((line) => namesBuild(file, line)),
    );
}

/** `entries` are the files that stand for the package. */
function manifestOf(root: string, folder: string): { folder: string; name?: string; entries: string[] } {
  const { name, main, exports, bin } = packageIn(join(root, folder)) ?? {};
  const named = [...JSON.stringify([main, exports, bin]).matchAll(QUOTED)].map(([, text = '']) => text);
  return { folder, name, entries: named.filter((text) => SCRIPT.test(text)).map((text) => posix.join(folder, text)) };
}

/** The ignored scripts that were compiled from a file next to them. */
export function builtBesideSource({ tracked, ignored }: Omit<ProjectFiles, 'root'>): string[] {
  const sources = new Set(tracked);
  return ignored.filter((path) => SCRIPT.test(path) && sources.has(path.replace(/js$/, 'ts')));
}

/** Tests that pass on what a failed build left behind say nothing of today's source. */
export function afterBuild(run: CheckRun, build: CheckRun): CheckRun {
  if (build.outcome === 'passed' || run.outcome !== 'passed') return run;
  const detail = `\`${build.check.run}\` failed, and the tests run against what it builds.`;
  const diagnostics = [{ file: '', text: detail }, ...build.diagnostics];
  return { ...run, outcome: 'failed', exitCode: build.exitCode, detail, diagnostics, log: build.log };
}
