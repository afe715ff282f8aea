// The base of a given change runs on the packages and compiled files of today. If the change is in those, what it
// breaks is broken on both sides, and would pass for an old failure.

import { blocker } from '../../evidence/probes/probe.ts';
import { findLeak } from '../../evidence/runs/scratch.ts';
import { listsPackages } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import { linesDropped, linesMarked } from '../../project/hunks.ts';
import { checkAt, type Measurement, type Observation } from '../../protocol/evidence.ts';
import type { FileChange } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { FoundChange } from './find.ts';

/** To add a package takes no such line away. Nor does a release of the project, or a change of the Pythons it is for. */
const PINS_A_PACKAGE =
  /^(?!\s*"?(version|__version__|python_requires|requires-python)\b|.* :: ).*(\d\.\d|checksum|integrity)/;
/** Their tools fetch what a commit asks for as they build it. */
const NEEDS_NO_INSTALL = /(^|\/)(go\.\w+|Cargo\.\w+|pom\.xml|[^/]*gradle[^/]*)$/;

/** A commit that is not on disk runs on the packages of the one that is, so an upgrade would pass without being tried. */
export async function refuseOtherPackages(origin: Repository, { from, head }: FoundChange): Promise<void> {
  const onDisk = await origin.baseSnapshot();
  const [base, tree] = await Promise.all([
    origin.asCommitted(onDisk, from.commit),
    origin.asCommitted(onDisk, head.commit),
  ]);
  const pinsSince = async (earlier: string): Promise<string[]> => {
    const lists = (await origin.changes(earlier, tree)).filter(
      ({ path }) => listsPackages(path) && !NEEDS_NO_INSTALL.test(path),
    );
    const patches = await origin.patch(lists, { context: 0 });
    return patches.flatMap(({ path, text }) =>
      linesMarked(text, 'added').some((line) => PINS_A_PACKAGE.test(line)) ? path : [],
    );
  };
  const [changed, lacking] = await Promise.all([pinsSince(base), pinsSince(onDisk)]);
  const files = changed.filter((path) => lacking.includes(path));
  if (files.length === 0) return;
  throw new UserError(
    `The change asks for other packages than your tree does, in ${oneLine(listSome(files, 3))}, and its tests would run on yours. ` +
      `Check it out (\`git switch --detach ${head.commit?.slice(0, 12)}\`), install them, and verify it again.`,
  );
}

/** The last entry of a list gains a comma when another is added. */
export function replacesPackage(patch: string): boolean {
  const entry = (line: string): string => line.trim().replace(/,$/, '');
  const added = linesMarked(patch, 'added').map(entry);
  return linesDropped(patch).some((line) => PINS_A_PACKAGE.test(line) && !added.includes(entry(line)));
}

export async function doubtsOf(
  repository: Repository,
  { base, measured, work }: { base: Measurement; measured: Measurement; work: readonly FileChange[] },
): Promise<Observation[]> {
  const stillRed = measured.checks.filter(
    ({ check, outcome }) => outcome === 'failed' && checkAt(base, check.name)?.outcome === 'failed',
  );
  if (stillRed.length === 0) return [];
  const patches = await repository.patch(
    work.filter(({ path }) => listsPackages(path)),
    { context: 0 },
  );
  const upgrades = patches.filter(({ text }) => replacesPackage(text));
  const files = upgrades.map(({ path }) => path);
  const cause =
    files.length > 0
      ? `the base ran on the packages that are installed now, and the change replaces some in ${listSome(files, 3)}`
      : findLeak(
          {},
          work.map(({ path }) => path),
          await repository.ignored(),
        );
  if (cause === null) return [];
  return stillRed.map(({ check }) => {
    const message = `\`${check.run}\` fails at the base too, but ${cause}. So the change may be why.`;
    return blocker('base_in_doubt', check.name, message, files);
  });
}
