import { join } from 'node:path';
import { platform } from '../../../processes/platforms/current.ts';
import { findFiles } from '../../../project/find-files.ts';
import { hasAny, packageIn, packageManagerIn, textIn, workspacesOf, yarnMajorIn } from '../../../project/manifests.ts';
import type { Words } from '../../../project/shell/arguments.ts';
import { expandedSteps, packageScriptOf } from '../../../project/shell/steps.ts';
import type { Found } from './ecosystems.ts';

const SCRIPTS = {
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
  lint: ['lint', 'lint:check', 'lint:ci'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'types:check', 'test:types'],
} as const;

// None of these fetches a program that is not installed.
const LAUNCHERS: Record<string, string> = { npm: 'npx --no-install', pnpm: 'pnpm exec', yarn: 'yarn', bun: 'bun run' };
const RUNNERS = {
  vitest: 'vitest run',
  jest: 'jest',
  mocha: 'mocha',
  ava: 'ava',
  '@playwright/test': 'playwright test',
};

const PLACEHOLDER = /^\s*(echo\b[^&;|]*)?((&&|;)?\s*exit \d+)?\s*$/;
const WATCHES = /^--(watch(All)?(=true)?|ui)$/;
const REWRITES = /^--(fix(?!-dry-run|=false).*|write|apply(-unsafe)?|update(Snapshot)?|test-update-snapshots)$/;

export function javascriptChecks(folder: string, root: string): Found[] {
  const manager = packageManagerIn(folder) ?? packageManagerIn(root) ?? 'npm';
  const found: Found[] = [];
  for (const kind of ['test', 'lint', 'types'] as const) {
    const script = SCRIPTS[kind].find((name) => isCheck(folder, name));
    if (script === undefined) continue;
    const run = script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
    if (!found.some((earlier) => earlier.kind === 'test' && isPartOfTests(script, earlier.run, folder)))
      found.push({ kind, run });
  }
  const everyPackage = found.some(({ kind }) => kind === 'test') ? undefined : workspaceTests(folder, manager);
  return everyPackage ? [{ kind: 'test', run: everyPackage }, ...found] : found;
}

/** As the linter is in `npm run lint && vitest`, so that a check of its own would run it twice on every tree. */
function isPartOfTests(name: string, tests: string, folder: string): boolean {
  const script = packageIn(folder)?.scripts[packageScriptOf(tests.split(' ')) ?? ''] ?? '';
  // After these, its failure might not fail the tests.
  if (/[;|\n]|[^&]&[^&]/.test(script)) return false;
  const steps = expandedSteps(tests, folder).map((step) => step.join(' '));
  return expandedSteps(`npm run ${name}`, folder).every((step, at) => step.join(' ') === steps[at]);
}

/** One command for all packages, where there is one that leaves out those with no tests. */
function workspaceTests(folder: string, manager: string): string | undefined {
  const all = workspacesOf(folder).map((member) => join(folder, member));
  const tested = all.filter((member) => packageIn(member)?.scripts.test !== undefined);
  if (!tested.every((member) => isCheck(member, 'test'))) return undefined;

  // A task runner comes first, since it builds what the tests need.
  if (uses(folder, 'turbo') && /"test"\s*:/.test(textIn(folder, 'turbo.json') + textIn(folder, 'turbo.jsonc')))
    return `${LAUNCHERS[manager]} turbo run test`;
  if (uses(folder, 'nx') && hasAny(folder, 'nx.json')) return `${LAUNCHERS[manager]} nx run-many -t test`;
  if (tested.length === 0) return undefined;
  if (manager === 'yarn') return yarnWorkspaceTests(folder, tested.length === all.length);
  return {
    npm: 'npm test --workspaces --if-present',
    pnpm: 'pnpm -r --no-bail test',
    bun: `bun run --filter ${platform.quote(['*'])} test`,
  }[manager];
}

function yarnWorkspaceTests(folder: string, areAllTested: boolean): string | undefined {
  const major = yarnMajorIn(folder);
  if (major === 1) return areAllTested ? 'yarn workspaces run test' : undefined;
  // Before 4 this needs a plugin. It runs the root's script too, which was found to be no check.
  return major >= 4 && packageIn(folder)?.scripts.test === undefined
    ? 'yarn workspaces foreach --all run test'
    : undefined;
}

/** For a project with no test script anywhere: the runner that it has installed. */
export function bareRunner(root: string): string | undefined {
  const manager = packageManagerIn(root) ?? 'npm';
  const [, command] = Object.entries(RUNNERS).find(([name]) => uses(root, name)) ?? [];
  if (command !== undefined) return `${LAUNCHERS[manager]} ${command}`;
  const hasBunTests = manager === 'bun' && findFiles(root, '**/*[._]{test,spec}.{js,jsx,ts,tsx}').length > 0;
  return hasBunTests ? 'bun test' : undefined;
}

function uses(folder: string, name: string): boolean {
  const manifest = packageIn(folder);
  return Object.hasOwn({ ...manifest?.dependencies, ...manifest?.devDependencies }, name);
}

function isCheck(folder: string, name: string): boolean {
  const script = packageIn(folder)?.scripts[name];
  if (script === undefined || PLACEHOLDER.test(script)) return false;
  return !expandedSteps(`npm run ${name}`, folder).some(watchesOrRewrites);
}

function watchesOrRewrites(step: Words): boolean {
  const has = (...words: string[]): boolean => words.some((word) => step.includes(word));
  return (
    step.some((word) => WATCHES.test(word) || REWRITES.test(word)) ||
    has('nodemon') ||
    (has('vitest') && has('watch', 'dev')) ||
    (has('vitest', 'jest') && has('-u')) ||
    (has('vitest', 'mocha', 'tsc', 'prettier') && has('-w'))
  );
}
