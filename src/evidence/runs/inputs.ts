import picomatch from 'picomatch';
import type { Check } from '../../protocol/plan.ts';

/** Tells the files that a check's result depends on, by its `paths`. A folder stands for all that is in it. */
export function inputsOf({ paths }: Check): (path: string) => boolean {
  if (paths.length === 0) return () => true;
  const globs = paths.map((glob) => glob.replace(/\/$/, '')).flatMap((glob) => [glob, `${glob}/**`]);
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const matches = picomatch(included.length === 0 ? '**' : included, { dot: true, ignore: excluded });
  return (path) => matches(path);
}
