// Frees the store's space. A snapshot is under no ref for a while after it is taken, and may share any old object. So
// each process says so before it writes, and nothing is removed while another that has said so is alive.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isAlive, ownIdentity } from '../../processes/identity.ts';
import { inTurn } from '../../processes/lock.ts';
import type { ProcessIdentity } from '../../protocol/process.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { unique } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import { sizeOf } from '../../support/folders.ts';
import { namesIn } from '../paths.ts';
import { linesOf, objectId, unlessGitFails } from './command.ts';
import { CUTS_FILE, type SnapshotStore } from './store.ts';
import { asLines, LIST_OBJECTS, ownObjects, writePack } from './transfer.ts';
import { pruneUnseen } from './unseen.ts';

const WRITERS = 'writers';
const PINNED = 'pinned';
const DELTA_WINDOW = 10;

/** No compaction begins, and no writer is announced, until `work` is done. */
export function withStoreAlone<T>({ storeFolder }: SnapshotStore, work: () => Promise<T>): Promise<T> {
  return inTurn(join(storeFolder, 'turn'), work);
}

export function announceWriter(store: SnapshotStore): Promise<void> {
  return withStoreAlone(store, async () => {
    livingWriters(store);
    mkdirSync(join(store.storeFolder, WRITERS), { recursive: true });
    writeFileSync(join(store.storeFolder, WRITERS, ownName()), JSON.stringify(ownIdentity()));
  });
}

function ownName(): string {
  const { host, pid } = ownIdentity();
  return `${encodeURIComponent(host)}-${pid}`;
}

/** Forgets the dead. */
function livingWriters({ storeFolder }: SnapshotStore): string[] {
  return namesIn(join(storeFolder, WRITERS)).filter((name) => {
    const file = join(storeFolder, WRITERS, name);
    if (orUndefined(() => isAlive(JSON.parse(readFileSync(file, 'utf8')) as ProcessIdentity))) return true;
    rmSync(file, { force: true });
    return false;
  });
}

export function pin({ stateFolder }: SnapshotStore, tree: TreeId): void {
  mkdirSync(join(stateFolder, PINNED), { recursive: true });
  writeFileSync(join(stateFolder, PINNED, objectId(tree)), '');
}

/** Puts all that is needed into one new pack, and only then removes the rest. */
export function compact(store: SnapshotStore): Promise<number | null> {
  return withStoreAlone(store, async () => {
    if (livingWriters(store).some((name) => name !== ownName())) return null;
    const { objectFolder, storeFolder } = store;
    const own = await ownObjects(store);
    const needed = new Set((await neededObjects(store)).filter((id) => own.has(id)));
    if (needed.size === own.size) return 0;

    const before = sizeOf(objectFolder);
    const packs = await writePack(store, [...needed], DELTA_WINDOW);
    const old = namesIn(join(objectFolder, 'pack')).filter((name) => !packs.some((pack) => name.startsWith(pack)));
    const loose = namesIn(objectFolder).filter((name) => /^[\da-f]{2}$/.test(name));
    for (const path of [...old.map((name) => join('pack', name)), ...loose])
      rmSync(join(objectFolder, path), { recursive: true, force: true });
    const cuts = orUndefined(() => readFileSync(join(storeFolder, CUTS_FILE), 'utf8').split('\n')) ?? [];
    writeFileAtomic.sync(join(storeFolder, CUTS_FILE), asLines(cuts.filter((commit) => needed.has(commit))));
    await pruneUnseen(store);
    return Math.max(0, before - sizeOf(objectFolder));
  });
}

/** Those of the refs; and of each working tree's pins and latest snapshot, which its next one builds on. */
async function neededObjects(store: SnapshotStore): Promise<string[]> {
  const linked = join(store.commonFolder, 'worktrees');
  const gitFolders = [store.commonFolder, ...namesIn(linked).map((name) => join(linked, name))];
  const stateFolders = unique([store.stateFolder, ...gitFolders.map((folder) => join(folder, 'neuralrelay'))]);
  const pins = stateFolders.flatMap((folder) => namesIn(join(folder, PINNED)));
  const lists = [await linesOf(store.refs()([...LIST_OBJECTS, '--all'], asLines(pins)))];
  for (const folder of stateFolders) {
    const git = store.refs({ GIT_INDEX_FILE: join(folder, 'index') });
    // An index that cannot be read is made again by the next snapshot.
    lists.push((await unlessGitFails(linesOf(git([...LIST_OBJECTS, '--indexed-objects'])))) ?? []);
  }
  return lists.flat();
}
