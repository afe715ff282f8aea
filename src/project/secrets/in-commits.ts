// Secrets that are about to enter git's history, or to leave with it.
import { readFileSync } from 'node:fs';
import { textFrom } from '../../support/read-text.ts';
import { type Git, gitIn, objectId, orNone } from '../git/command.ts';
import { locateRepository } from '../git/location.ts';
import { diskPath, entryAt, splitRecords, toProjectPath } from '../git/paths.ts';
import { type AddedSecrets, byFile, type SecretSighting, sightingsIn } from './added.ts';
import { secretsOf } from './detector.ts';
import { encryptedAmong } from './unpublished.ts';

const NO_BLOB = /^0+$/;
const SUBMODULE = '160000';

/** What these files would add to a commit as they are on disk. Paths are from git's root, `top`. */
export async function secretsOnDisk(top: string, paths: readonly string[], parent: string): Promise<AddedSecrets[]> {
  const secrets = await secretsOf(top);
  const files = paths.filter((path) => entryAt(top, path)?.isFile());
  const sightings = files.flatMap((path) => sightingsIn(secrets, path, textFrom(readFileSync(diskPath(top, path)))));
  const encrypted = await encryptedAmong(
    top,
    sightings.map(({ path }) => path),
  );
  const plain = sightings.filter(({ path }) => !encrypted.has(path));
  return byFile(await notIn(gitIn({ cwd: top }), [parent], plain));
}

/**
 * What any commit of a range adds, in its message or in a file, even if a later one takes it out. `range` is as for
 * `git rev-list`. Paths are from the project's root.
 */
export async function secretsInCommits(root: string, range: string[]): Promise<AddedSecrets[]> {
  const { treeRoot, prefix } = await locateRepository(root);
  const git = gitIn({ cwd: treeRoot });
  const secrets = await secretsOf(root);
  const listed = (await git(['rev-list', '--boundary', ...range, '--'])).toString().split('\n').filter(Boolean);
  const sightings: SecretSighting[] = [];
  for (const commit of listed.filter((id) => !id.startsWith('-'))) {
    const message = (await git(['cat-file', 'commit', commit])).toString().replace(/^.*?\n\n/s, '');
    sightings.push(...sightingsIn(secrets, `the message of ${commit.slice(0, 7)}`, message));
    for (const { path, blob } of await filesOf(git, commit))
      sightings.push(
        ...sightingsIn(secrets, toProjectPath(prefix, path), textFrom(await git(['cat-file', 'blob', blob]))),
      );
  }
  const boundary = listed.flatMap((id) => (id.startsWith('-') ? id.slice(1) : []));
  return byFile(await notIn(git, boundary, sightings));
}

/** The files that differ from those of every parent. */
async function filesOf(git: Git, commit: string): Promise<{ path: string; blob: string }[]> {
  const records = splitRecords(await git(['diff-tree', '-r', '-z', '-c', '--root', '--no-commit-id', commit]));
  return records.flatMap((header, at) => {
    if (at % 2 === 1) return [];
    // The parents' modes and this one's, their ids in the same order, and a status.
    const fields = header.split(' ').slice(0, -1);
    const [mode, blob = ''] = [fields[fields.length / 2 - 1], fields.at(-1)];
    return mode === SUBMODULE || NO_BLOB.test(blob) ? [] : { path: records[at + 1] ?? '', blob };
  });
}

async function notIn(git: Git, commits: string[], sightings: SecretSighting[]): Promise<SecretSighting[]> {
  if (sightings.length === 0 || commits.length === 0) return sightings;
  const search = ['grep', '-h', '--text', '--no-color', '--fixed-strings', '-f', '-', ...commits.map(objectId), '--'];
  const had = String((await orNone(git(search, sightings.map(({ core }) => core).join('\n')))) ?? '');
  return sightings.filter(({ core }) => !had.includes(core));
}
