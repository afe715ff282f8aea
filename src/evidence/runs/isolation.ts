import { realpathSync } from 'node:fs';
import { delimiter, join, posix, sep } from 'node:path';
import type { Check } from '../../protocol/plan.ts';
import { relocatedVariables } from '../../workspace/worktrees/relocation.ts';
import { expandedSteps } from '../checks/steps.ts';
import { installRecords, sitePackages } from './site-packages.ts';

/** Whether the check's command leads into `folder` from wherever it is started. */
export function namesRoot(check: Check, root: string, folder = root): boolean {
  return [check.run, ...expandedSteps(check.run, join(root, check.cwd)).flat()].some((text) => mentions(text, folder));
}

/** How today's version of these source files could reach tests that run in a scratch copy. Null where it cannot. */
export async function findLeak(
  check: Check,
  root: string,
  source: readonly string[],
  ignored: readonly string[],
): Promise<string | null> {
  if (namesRoot(check, root)) return "the command has the project's full path in it";
  const variable = ['PYTHONPATH', 'NODE_PATH'].find((name) =>
    (relocatedVariables(process.env)[name] ?? '').split(delimiter).some((path) => mentions(path, root)),
  );
  if (variable !== undefined) return `${variable} leads into the project`;

  const stem = (path: string): string => posix.join(posix.dirname(path), posix.basename(path).split('.')[0] ?? '');
  const stems = new Set(source.map(stem));
  const built = ignored.find((path) => /\.([cm]?js|so|pyd|node|class)$/.test(path) && stems.has(stem(path)));
  if (built !== undefined) return `${built} was built from the changed source`;

  if (!source.some((path) => /\.pyx?$/.test(path))) return null;
  const installs = (await sitePackages(check, root)).flatMap(installRecords);
  return installs.some(({ text }) => mentions(text, root)) ? 'the project is installed in editable mode' : null;
}

function mentions(text: string, root: string): boolean {
  const endings = [sep, ' ', '\n', "'", '"', ';'];
  return [root, realpathSync(root)].some((path) => endings.some((ending) => `${text}\n`.includes(path + ending)));
}
