import { realpathSync } from 'node:fs';
import { delimiter, join, posix, sep } from 'node:path';
import type { Check } from '../../protocol/plan.ts';
import { relocatedVariables } from '../../workspace/worktrees/relocation.ts';
import { expandedSteps } from '../checks/steps.ts';
import type { CheckRun } from './check-run.ts';
import { installRecords, sitePackages } from './site-packages.ts';

/** Whether the check's command leads into `folder` from wherever it is started. */
export function namesRoot(check: Check, root: string, folder = root): boolean {
  return [check.run, ...expandedSteps(check.run, join(root, check.cwd)).flat()].some((text) => mentions(text, folder));
}

/** Whether Python finds the project's code from any folder: by an editable install, or by PYTHONPATH. */
export async function pythonLeadsInto(root: string, check: Check): Promise<boolean> {
  const installs = (await sitePackages(check, root)).flatMap(installRecords);
  return variableLeadsInto(root, 'PYTHONPATH') || installs.some(({ text }) => mentions(text, root));
}

/** How today's version of these source files could have reached this run in a scratch copy. Null where it cannot. */
export function findLeak(
  { check, pythonOrigin }: CheckRun,
  root: string,
  source: readonly string[],
  ignored: readonly string[],
): string | null {
  if (namesRoot(check, root)) return "the command has the project's full path in it";
  if (variableLeadsInto(root, 'NODE_PATH')) return 'NODE_PATH leads into the project';

  const stem = (path: string): string => posix.join(posix.dirname(path), posix.basename(path).split('.')[0] ?? '');
  const stems = new Set(source.map(stem));
  const built = ignored.find((path) => /\.([cm]?js|so|pyd|node|class)$/.test(path) && stems.has(stem(path)));
  if (built !== undefined) return `${built} was built from the changed source`;

  const mayHaveLeaked = pythonOrigin === 'unknown' && source.some((path) => /\.pyx?$/.test(path));
  return pythonOrigin === 'original' || mayHaveLeaked
    ? 'an editable install or PYTHONPATH leads into the project, and Python could not be kept to a scratch copy'
    : null;
}

function variableLeadsInto(root: string, name: string): boolean {
  return (relocatedVariables(process.env)[name] ?? '').split(delimiter).some((path) => mentions(path, root));
}

function mentions(text: string, root: string): boolean {
  const endings = [sep, ' ', '\r', '\n', "'", '"', ';'];
  return [root, realpathSync(root)].some((path) => endings.some((ending) => `${text}\n`.includes(path + ending)));
}
