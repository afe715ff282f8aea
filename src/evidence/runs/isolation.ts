import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { namesFolder } from '../../project/copy/relocation.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import type { CheckRun } from '../checks/check-run.ts';

/** Whether the check's command leads into `folder` from wherever it is started. */
export function namesRoot(check: Check, root: string, folder = root): boolean {
  const texts = [check.run, ...expandedSteps(check.run, join(root, check.cwd)).flat()];
  return [folder, realpathSync(folder)].some((path) => texts.some((text) => namesFolder(text, path)));
}

/** How today's version of these source files could have reached this run in a scratch copy. Null where it cannot. */
export function findLeak(
  { pythonOrigin }: CheckRun,
  source: readonly string[],
  ignored: readonly string[],
): string | null {
  const stem = (path: string): string => posix.join(posix.dirname(path), posix.basename(path).split('.')[0] ?? '');
  const stems = new Set(source.map(stem));
  const built = ignored.find((path) => /\.([cm]?js|so|pyd|node|class)$/.test(path) && stems.has(stem(path)));
  if (built !== undefined) return `${built} was built from the changed source`;

  const mayHaveLeaked = pythonOrigin === 'unknown' && source.some((path) => /\.pyx?$/.test(path));
  return pythonOrigin === 'original' || mayHaveLeaked
    ? 'an editable install leads into the project, and Python could not be kept to a scratch copy'
    : null;
}

/** Why a trial did not start at all. */
export function whyUnmade({ outcome, detail }: CheckRun): string | undefined {
  return outcome === 'cannot_start' ? detail?.replace(/\.$/, '') : undefined;
}
