// Each chain, less its logs, has a second copy in git's folder, which `git clean` and an editor do not reach. The chain
// is written first, so a journal that does not begin with all of its backup's lines has been damaged.
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isLockName } from '../processes/lock.ts';
import { OWN_FOLDER } from '../project/git/left-out.ts';
import { stateFolderAbove } from '../project/git/location.ts';
import { succeeds, unlessFails } from '../support/errors.ts';
import { upwards } from '../support/folders.ts';
import { foldJournal } from './fold.ts';
import { type JournalWriter, openJournal, readJournal } from './journal.ts';
import { JOURNAL_FILE, LOG_FOLDER, STARTER_FILE, STOP_FILE } from './layout.ts';

export interface Restoration {
  backup: string;
  /** Where what stood in the journal's place now is. Null where there was nothing. */
  damaged: string | null;
}

/** Of a chain's folder, or of the folder of chains. Undefined in a project that has never had a snapshot. */
export function backupOf(folder: string): string | undefined {
  const found = stateFolderAbove(folder);
  return found && join(found.stateFolder, 'chains', relative(found.treeRoot, folder));
}

/** The backup of a chain that has one. */
export function existingBackup(folder: string): string | undefined {
  const backup = backupOf(folder);
  return backup !== undefined && existsSync(join(backup, JOURNAL_FILE)) ? backup : undefined;
}

/** Appends to a chain's journal and to its backup, and puts the chain back if it is removed meanwhile. */
export function openChainJournal(folder: string, wholeBytes: number): Omit<JournalWriter, 'isInPlace' | 'length'> {
  const backup = backupOf(folder);
  const file = join(folder, JOURNAL_FILE);
  if (backup === undefined) return openJournal(file, wholeBytes);
  const copy = join(backup, JOURNAL_FILE);
  mkdirSync(backup, { recursive: true, mode: 0o700 });
  copyMissing(folder, backup);
  const lines = bytesOf(file).subarray(0, wholeBytes);
  if (!lines.equals(bytesOf(copy))) writeFileAtomic.sync(copy, lines);

  let journal = openJournal(file, wholeBytes, copy);
  const inPlace = (): JournalWriter => {
    if (journal.isInPlace()) return journal;
    restoreChain(folder);
    if (bytesOf(copy).length !== journal.length()) throw new Error(`${file} was changed, and so was its backup.`);
    const again = openJournal(file, journal.length(), copy);
    journal.close();
    journal = again;
    return journal;
  };
  return {
    append: (event, durable) => inPlace().append(event, durable),
    // A failure shows at the next event, where it can halt the run.
    touch: () => void succeeds(() => inPlace().touch()),
    close: () => journal.close(),
  };
}

/** Puts back a chain whose journal is gone, cut short or changed. Undefined where it is whole, or has no sound backup. */
export function restoreChain(folder: string): Restoration | undefined {
  const backup = existingBackup(folder);
  if (backup === undefined) return undefined;
  const [file, copy] = [join(folder, JOURNAL_FILE), join(backup, JOURNAL_FILE)];
  // In this order, since a run may be appending.
  const [lines, found] = [wholeLines(bytesOf(copy)), bytesOf(file)];
  if (found.subarray(0, lines.length).equals(lines)) return undefined;
  if (!succeeds(() => foldJournal(readJournal(copy, lines).events))) return undefined;

  const own = upwards(folder).find((above) => basename(above) === OWN_FOLDER);
  if (own !== undefined) ignoreInGit(dirname(own));
  copyMissing(backup, folder);
  const damaged = found.length === 0 ? null : join(folder, `journal.damaged-${Date.now()}.jsonl`);
  if (damaged !== null) writeFileSync(damaged, found);
  // After a power cut the backup may lack the last events, which the journal then still has.
  const last = lines.subarray(lines.lastIndexOf('\n', -2) + 1);
  const later = found.includes(last) ? found.subarray(found.lastIndexOf(last) + last.length) : Buffer.of();
  writeFileAtomic.sync(file, Buffer.concat([lines, succeeds(() => readJournal(file, later)) ? later : Buffer.of()]));
  // It tells until when the run was alive, and so whose an edit is.
  const { atime, mtime } = statSync(copy);
  utimesSync(file, atime, mtime);
  return { backup, damaged };
}

export function ignoreInGit(root: string): void {
  const file = join(root, OWN_FOLDER, '.gitignore');
  if (existsSync(file)) return;
  mkdirSync(join(root, OWN_FOLDER), { recursive: true });
  writeFileSync(file, '*\n');
}

/** All but the journal, the logs, and the files that speak of a living process. */
function copyMissing(from: string, to: string): void {
  const filter = (path: string): boolean => {
    const [name = '', inner] = relative(from, path).split(sep);
    if (name === LOG_FOLDER) return inner === undefined || inner === '.gitignore';
    return ![JOURNAL_FILE, STARTER_FILE, STOP_FILE].includes(name) && !isLockName(name);
  };
  cpSync(from, to, { recursive: true, force: false, filter });
}

function bytesOf(file: string): Buffer {
  return unlessFails(['ENOENT'], () => readFileSync(file)) ?? Buffer.of();
}

function wholeLines(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}
