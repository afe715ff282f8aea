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
import { gather } from '../../support/calls.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { orUndefined } from '../../support/errors.ts';
import { listSome } from '../../support/text.ts';
import { pathsOf } from '../sources/edits.ts';
import { blocker, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees } from './trees.ts';

const LOCKFILES: Record<string, Record<string, [Mismatches, update: string]>> = {
  'package.json': {
    'package-lock.json': [npmMismatches, 'npm install'],
    'npm-shrinkwrap.json': [npmMismatches, 'npm install'],
    'pnpm-lock.yaml': [pnpmMismatches, 'pnpm install --no-frozen-lockfile'],
    'yarn.lock': [yarnMismatches, 'yarn install'],
    'bun.lock': [bunMismatches, 'bun install'],
    // It cannot be read, and still shows which manager is in use.
    'bun.lockb': [() => [], ''],
  },
  'pyproject.toml': { 'uv.lock': [uvMismatches, 'uv lock'], 'poetry.lock': [poetryMismatches, 'poetry lock'] },
  'Cargo.toml': { 'Cargo.lock': [cargoMismatches, 'cargo update --workspace'] },
  'go.mod': { 'go.sum': [goMismatches, 'go mod tidy'] },
};

const CATALOGS = 'pnpm-workspace.yaml';

export function staleLockfiles({ trees }: ProbeContext): Promise<Observation[]> {
  const { after, changed, shown } = trees;
  return gather(Object.entries(LOCKFILES), ([name, locks]) => {
    const edited = pathsOf(changed).filter((path) =>
      [name, CATALOGS, ...Object.keys(locks)].includes(posix.basename(path)),
    );
    if (edited.length === 0) return [];
    // An edit at the root of a workspace bears on its members.
    const folders = edited.map((path) => path.replace(/[^/]*$/, ''));
    const manifests = after
      .filter((path) => posix.basename(path) === name && folders.some((folder) => path.startsWith(folder)))
      .filter((path) => !SPECIMEN.test(shown(path)));
    return gather(manifests, (manifest) =>
      gather(lockfilesOf(manifest, trees), (lock) => staleness(manifest, lock, trees)),
    );
  });
}

/** The nearest. Of several, the one that the change keeps up is the one in use. */
function lockfilesOf(manifest: string, { after, changed }: Trees): string[] {
  const name = posix.basename(manifest);
  // In a workspace, Go adds a missing checksum to go.work.sum by itself.
  if (name === 'go.mod' && after.above(manifest, 'go.work').length > 0) return [];
  const nearest = after.nearest(manifest, ...Object.keys(LOCKFILES[name] ?? {}));
  const keptUp = nearest.filter((lock) => pathsOf(changed).includes(lock));
  return keptUp.length > 0 ? keptUp : nearest;
}

async function staleness(manifest: string, lock: string, { before, after, shown, top }: Trees): Promise<Observation[]> {
  const [mismatches, update] = LOCKFILES[posix.basename(manifest)]?.[posix.basename(lock)] ?? [];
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
  const old = orUndefined(() => mismatches?.(earlier, earlier)) ?? [];
  const found = unique(orUndefined(() => mismatches?.(now, earlier)) ?? []).filter((one) => !old.includes(one));
  if (found.length === 0 || (await ignoreRulesOf(top, [lock])).size > 0) return [];

  const message = `${shown(lock)} lacks ${listSome(found, 5)}, so a clean install from it fails. Run \`${update}\`, and never edit the lockfile by hand. If that cannot be done here, declare the lockfile in \`test_changes\`.`;
  const word = /[^\s@<>=~![]+/.exec(found[0] ?? '')?.[0] ?? '';
  const line = now.manifest.split('\n').findIndex((text) => text.split(/[\s"'@<>=~![]/).includes(word)) + 1;
  const stale = blocker('lockfile_stale', shown(manifest), message, [shown(lock)]);
  return [{ ...stale, ...(line > 0 && { line }), fingerprint: digest(found) }];
}
