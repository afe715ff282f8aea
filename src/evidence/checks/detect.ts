import { join, posix } from 'node:path';
import { makefileIn, recipeOf, workspacesOf } from '../../project/manifests.ts';
import { isFolder, namesIn } from '../../project/paths.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../../protocol/plan.ts';
import { ECOSYSTEMS, type Ecosystem, type Found } from './ecosystems/ecosystems.ts';

const KINDS = ['test', 'lint', 'types'] as const;
const NOT_A_PART =
  /^(\..*|node_modules|vendor|third[_-]party|deps|dist|build|target|out|v?env|docs?|website|examples?|samples?|demos?|templates?|bench(marks?)?|fuzz|tests?|e2e|fixtures|testdata|scripts)$/i;
const FOLDERS_OF_PARTS = /^(apps|packages|services|libs|modules|crates)$/;

interface Placed extends Found {
  ecosystem: string;
  cwd: string;
}

/** The checks that a project plainly has. The first is named `test`, if it has any tests. */
export function detectChecks(root: string): Check[] {
  const found = ECOSYSTEMS.flatMap((ecosystem) => checksOf(ecosystem, root));
  const hasTests = found.some(({ kind }) => kind === 'test');
  if (!hasTests && recipeOf(makefileIn(root).text, 'test'))
    found.push({ kind: 'test', run: 'make test', ecosystem: 'make', cwd: '.' });

  const rootFirst = found.toSorted((a, b) => Number(a.cwd !== '.') - Number(b.cwd !== '.'));
  const checks: Check[] = [];
  for (const kind of KINDS) {
    for (const { run, cwd, junit, ecosystem } of rootFirst.filter((check) => check.kind === kind)) {
      const place = cwd === '.' ? ecosystem : cwd.replace(/[^\w-]+/g, '-');
      const names = [kind, `${kind}-${place}`, `${kind}-${place}-${ecosystem}`];
      const name = names.find((free) => !checks.some((check) => check.name === free)) ?? `${kind}-${checks.length}`;
      // No `paths`: a part may import from any other, and a check that is wrongly left out hides a failure.
      checks.push({ name, run, cwd, paths: [], ...(junit ? { junit } : {}), timeoutMs: DEFAULT_CHECK_TIMEOUT_MS });
    }
  }
  return checks.slice(0, LIMITS.checks);
}

/** From the root; and where the root has no tests of this ecosystem, from the parts beneath it. */
function checksOf(ecosystem: Ecosystem, root: string): Placed[] {
  const inFolder = (cwd: string): Placed[] =>
    ecosystem.detect(join(root, cwd), root).map((found) => ({ ...found, ecosystem: ecosystem.name, cwd }));
  const atRoot = inFolder('.');
  if (atRoot.some(({ kind }) => kind === 'test')) return atRoot;
  const found = [...atRoot, ...partsOf(root).flatMap(inFolder)].filter(
    ({ kind, cwd }) => cwd === '.' || !atRoot.some((check) => check.kind === kind),
  );
  const run = found.some(({ kind }) => kind === 'test') ? undefined : ecosystem.lastResort?.(root);
  return run === undefined ? found : [{ kind: 'test', run, ecosystem: ecosystem.name, cwd: '.' }, ...found];
}

function partsOf(root: string): string[] {
  const foldersIn = (parent: string): string[] =>
    namesIn(join(root, parent))
      .filter((name) => !NOT_A_PART.test(name))
      .map((name) => posix.join(parent, name))
      .filter((path) => isFolder(join(root, path)));
  const parts = foldersIn('.').flatMap((folder) => (FOLDERS_OF_PARTS.test(folder) ? foldersIn(folder) : [folder]));
  return [...new Set([...parts, ...workspacesOf(root)])];
}
