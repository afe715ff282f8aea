// A manifest that the change leaves out of step with its lockfile. Both are read; no package manager is asked.
import { join, posix } from 'node:path';
import { ignoreRulesOf } from '../../project/git/ignore-rules.ts';
import { cargoMismatches, goMismatches } from '../../project/lockfiles/compiled.ts';
import { bunMismatches, npmMismatches, pnpmMismatches, yarnMismatches } from '../../project/lockfiles/javascript.ts';
import type { LockedManifest, Mismatches } from '../../project/lockfiles/locked.ts';
import { poetryMismatches, uvMismatches } from '../../project/lockfiles/python.ts';
import { packageIn, workspacesOf } from '../../project/manifests.ts';
import type { ModuleTree } from '../../project/modules/sources.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { orUndefined } from '../../support/errors.ts';
import { listSome } from '../../support/text.ts';
import { blocker, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees, treesOf } from './trees.ts';

const LOCKFILES: Record<string, Record<string, [Mismatches, update: string]>> = {
  'package.json': {
    'package-lock.json': [npmMismatches, 'npm install'],
    'npm-shrinkwrap.json': [npmMismatches, 'npm install'],
    'pnpm-lock.yaml': [pnpmMismatches, 'pnpm install --no-frozen-lockfile'],
    'yarn.lock': [yarnMismatches, 'yarn install'],
    'bun.lock': [bunMismatches, 'bun install'],
  },
  'pyproject.toml': { 'uv.lock': [uvMismatches, 'uv lock'], 'poetry.lock': [poetryMismatches, 'poetry lock'] },
  'Cargo.toml': { 'Cargo.lock': [cargoMismatches, 'cargo update --workspace'] },
  'go.mod': { 'go.sum': [goMismatches, 'go mod tidy'] },
};

const CATALOGS = 'pnpm-workspace.yaml';

export async function staleLockfiles(context: ProbeContext): Promise<Observation[]> {
  const [base] = context.pasts;
  if (base === undefined) return [];
  const trees = await treesOf(context, base);
  const { after, changed, shown } = trees;
  const observations: Observation[] = [];
  for (const [name, locks] of Object.entries(LOCKFILES)) {
    const edited = changed
      .map(({ path }) => path)
      .filter((path) => [name, CATALOGS, ...Object.keys(locks)].includes(posix.basename(path)));
    // An edit at the root of a workspace bears on its members.
    const folders = edited.map((path) => path.replace(/[^/]*$/, ''));
    const manifests =
      folders.length === 0
        ? []
        : [...after.paths].filter(
            (path) =>
              posix.basename(path) === name &&
              folders.some((folder) => path.startsWith(folder)) &&
              !SPECIMEN.test(shown(path)),
          );
    for (const manifest of manifests) {
      // In a workspace, Go adds a missing checksum to go.work.sum by itself.
      if (name === 'go.mod' && after.above(manifest, 'go.work').length > 0) continue;
      const all = after.above(manifest, ...Object.keys(locks), ...(name === 'package.json' ? ['bun.lockb'] : []));
      const nearest = all.filter((lock) => posix.dirname(lock) === posix.dirname(all[0] ?? ''));
      // Of several, the one that the change keeps up is the one in use.
      const keptUp = nearest.filter((lock) => changed.some(({ path }) => path === lock));
      for (const lock of keptUp.length > 0 ? keptUp : nearest) {
        const [mismatches, update] = locks[posix.basename(lock)] ?? [];
        const found = mismatches
          ? await newMismatches(manifest, lock, mismatches, trees, context.repository.treeRoot)
          : [];
        if (found.length === 0) continue;
        const message = `${shown(lock)} lacks ${listSome(found, 5)}, so a clean install from it fails. Run \`${update}\`, and never edit the lockfile by hand. If that cannot be done here, declare the lockfile in \`test_changes\`.`;
        const word = /[^\s@<>=~![]+/.exec(found[0] ?? '')?.[0] ?? '';
        const line =
          (await after.read(manifest)).split('\n').findIndex((text) => text.split(/[\s"'@<>=~![]/).includes(word)) + 1;
        observations.push({
          ...blocker('lockfile_stale', shown(manifest), message, [shown(lock)]),
          ...(line > 0 && { line }),
          fingerprint: digest(found),
        });
      }
    }
  }
  return observations;
}

async function newMismatches(
  manifest: string,
  lock: string,
  mismatches: Mismatches,
  { before, after }: Trees,
  top: string,
): Promise<string[]> {
  const home = posix.dirname(lock);
  const folder = posix.relative(home, posix.dirname(manifest));
  const members = manifest.endsWith('.json') ? workspacesOf(join(top, home)) : [];
  const lockedIn = async (tree: ModuleTree): Promise<LockedManifest> => ({
    manifest: await tree.read(manifest),
    lock: await tree.read(lock),
    rootManifest: await tree.read(posix.join(home, posix.basename(manifest))),
    workspace: await tree.read(posix.join(home, CATALOGS)),
    folder,
    members: new Map(members.map((member) => [member, packageIn(join(top, home, member))?.name])),
  });
  const [now, earlier] = [await lockedIn(after), await lockedIn(before)];
  if (digest(now) === digest(earlier)) return [];
  const old = orUndefined(() => mismatches(earlier, earlier)) ?? [];
  const found = unique(orUndefined(() => mismatches(now, earlier)) ?? []).filter((one) => !old.includes(one));
  return found.length === 0 || (await ignoreRulesOf(top, [lock])).size > 0 ? [] : found;
}
