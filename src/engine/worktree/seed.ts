// The state that scratch worktrees start from. It is a repository of its own with one commit, because a linked
// worktree would share the user's objects and refs, and through them whatever was withheld.
import { appendFileSync, constants, existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { fromRoot } from '../../config/paths.ts';
import { carryIgnored } from '../../evidence/runs/ignored-files.ts';
import { holdsPackages } from '../../support/installed-packages.ts';
import { gitIn } from '../../workspace/git/command.ts';
import type { Repository } from '../../workspace/git/repository.ts';

const COMMITTING = ['user.name=NeuralRelay', 'user.email=neuralrelay@localhost', 'commit.gpgsign=false', 'gc.auto=0'];

interface Seed {
  /** Stands for the origin's `treeRoot`. */
  folder: string;
  /** The folders of installed packages, from `folder`. */
  installed: string[];
}

/** Freezes the working tree as it is, with uncommitted and ignored files, less the absolute paths in `withheld`. */
export async function makeSeed(origin: Repository, folder: string, withheld: readonly string[]): Promise<Seed> {
  const inTree = (path: string): string[] => [fromRoot(origin.treeRoot, path) ?? []].flat();
  const unwanted = withheld.flatMap(spellings).flatMap(inTree);
  const withhold = async (): Promise<void> => {
    for (const path of unwanted) await rm(join(folder, path), { recursive: true, force: true });
  };
  const root = await origin.checkout(await origin.snapshot(), folder);
  await withhold();
  await commitAll(folder);

  const originRoot = join(origin.treeRoot, origin.prefix);
  const ignored = (await origin.ignored()).filter((path) => existsSync(join(originRoot, path)));
  const packages = ignored.filter((path) => holdsPackages(join(originRoot, path)));
  // A checkout within this one has its own copy of what is withheld.
  const others = ignored.filter((path) => !packages.includes(path) && !existsSync(join(originRoot, path, '.git')));
  await carryIgnored(origin, others, root, true);
  for (const path of packages) {
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    await cp(realpathSync(join(originRoot, path)), join(root, path), { ...options, mode: constants.COPYFILE_FICLONE });
  }
  await withhold();

  const fromTop = (path: string): string => relative(folder, join(root, path));
  const carried = ignored.map(fromTop).filter((path) => existsSync(join(folder, path)));
  ignoreAsOrigin(origin, folder, carried, unwanted);
  return { folder, installed: packages.map(fromTop) };
}

/** A link is withheld, and so is what it leads to. */
function spellings(path: string): string[] {
  return existsSync(path) ? [join(realpathSync(dirname(path)), basename(path)), realpathSync(path)] : [];
}

async function commitAll(folder: string): Promise<void> {
  const git = gitIn({ cwd: folder, config: [...COMMITTING, 'core.safecrlf=false', 'maintenance.auto=false'] });
  await git(['init', '--quiet', '--template=', '--initial-branch=main']);
  await git(['add', '--all', '--force']);
  await git(['commit', '--quiet', '--allow-empty', '--message=Base']);
}

/** The user's private ignore rules hold here too, but for those that would name a withheld file. */
function ignoreAsOrigin(origin: Repository, folder: string, carried: string[], unwanted: string[]): void {
  const theirs = join(origin.storeFolder, 'info', 'exclude');
  const rules = (existsSync(theirs) ? readFileSync(theirs, 'utf8').split('\n') : []).filter(
    (rule) => !unwanted.some((path) => rule.includes(basename(path))),
  );
  const literal = (path: string): string => `/${path.replaceAll(sep, '/').replace(/[\\*?[ ]/g, '\\$&')}`;
  mkdirSync(join(folder, '.git', 'info'), { recursive: true });
  appendFileSync(join(folder, '.git', 'info', 'exclude'), `${[...rules, ...carried.map(literal)].join('\n')}\n`);
}
