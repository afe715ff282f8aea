// The secrets that a change adds to a snapshot.
import { join } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import { unique } from '../../support/collections.ts';
import { textFrom } from '../../support/read-text.ts';
import type { Repository } from '../git/repository.ts';
import { type AddedSecrets, byFile, type SecretSighting, sightingsIn } from './added.ts';
import { secretsOf } from './detector.ts';
import { isEnvFile, isPrivate } from './paths.ts';
import { encryptedAmong, untrackedAmong } from './unpublished.ts';

export async function secretsInChange(
  repository: Repository,
  base: TreeId,
  changes: readonly FileChange[],
): Promise<AddedSecrets[]> {
  if (changes.length === 0) return [];
  const { root, treeRoot, prefix } = repository;
  // A value that the change itself puts in an env file is not one that the project has.
  const asTheyWere = new Map<string, string>();
  for (const { path, before } of changes.filter((change) => isEnvFile(change.path)))
    asTheyWere.set(join(treeRoot, prefix, path), await textAt(repository, before));
  const secrets = await secretsOf(root, process.env, asTheyWere);

  const sightings: SecretSighting[] = [];
  for (const { path, after } of changes) sightings.push(...sightingsIn(secrets, path, await textAt(repository, after)));
  if (sightings.length === 0) return [];

  const earlier = await earlierTexts(repository, base, changes, sightings);
  const paths = [...earlier.keys(), ...sightings.map(({ path }) => path)];
  const [encrypted, { untracked, ignored }] = [await encryptedAmong(root, paths), await untrackedAmong(root, paths)];
  const deleted = new Set(changes.flatMap(({ path, after }) => (after === null ? path : [])));
  const isPublished = (path: string): boolean =>
    !untracked.has(path) && !encrypted.has(path) && !(deleted.has(path) && isPrivate(path));
  const isOld = ({ path, core }: SecretSighting): boolean =>
    [...earlier].some(([holder, text]) => (holder === path || isPublished(holder)) && text.includes(core));
  return byFile(sightings.filter((one) => !ignored.has(one.path) && !encrypted.has(one.path) && !isOld(one)));
}

/** The files of the base that have any of these, by path. */
async function earlierTexts(
  repository: Repository,
  base: TreeId,
  changes: readonly FileChange[],
  sightings: readonly SecretSighting[],
): Promise<Map<string, string>> {
  const cores = unique(sightings.map(({ core }) => core));
  const holders = await repository.mentioning(base, cores, [''], '');
  const files = await repository.list(base);
  const texts = new Map<string, string>();
  // The changed files too, since git's search passes over UTF-16 and what follows an escape.
  for (const path of unique([...holders, ...changes.map((change) => change.path)])) {
    const text = await textAt(repository, files.get(path) ?? null);
    if (cores.some((core) => text.includes(core))) texts.set(path, text);
  }
  return texts;
}

async function textAt(repository: Repository, version: FileVersion | null): Promise<string> {
  return version === null ? '' : textFrom(await repository.readBlob(version.blob));
}
