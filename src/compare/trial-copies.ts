// The copies that trials run in. Each is a repository of its own with one commit, because a linked worktree would
// share the user's objects and refs, and through them whatever was withheld.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { openScratchCopy, type ScratchCopy } from '../project/copy/scratch-copy.ts';
import { gitIn } from '../project/git/command.ts';
import { joinRecords } from '../project/git/paths.ts';
import { openRepository, type Repository } from '../project/git/repository.ts';
import { fromRoot, isPresent } from '../project/paths.ts';

const COMMITTING = ['user.name=NeuralRelay', 'user.email=neuralrelay@localhost', 'commit.gpgsign=false', 'gc.auto=0'];

/** Gives `use` the project's root in a new copy, and removes that afterwards. */
export type LendCopy = <T>(use: (root: string) => Promise<T>) => Promise<T>;

/** Every trial starts from the tree as it is now, less the absolute paths in `withheld`. */
export async function withTrialCopies<T>(
  origin: Repository,
  withheld: readonly string[],
  work: (lend: LendCopy) => Promise<T>,
): Promise<T> {
  const unwanted = withheld.flatMap(spellings).flatMap((path) => fromRoot(origin.treeRoot, path) ?? []);
  const frozen = await openScratchCopy(origin);
  try {
    await fillAsRepository(frozen, origin, unwanted);
    const start = await openRepository(frozen.root, { exclude: [] });
    return await work(async (use) => {
      const trial = await openScratchCopy(start);
      return fillAsRepository(trial, start, [])
        .then(() => use(trial.root))
        .finally(() => trial.remove());
    });
  } finally {
    await frozen.remove();
  }
}

/** A link is withheld, and so is what it leads to. */
function spellings(path: string): string[] {
  return existsSync(path) ? [join(realpathSync(dirname(path)), basename(path)), realpathSync(path)] : [];
}

/** With uncommitted and ignored files. `unwanted` is from git's root. */
async function fillAsRepository(copy: ScratchCopy, origin: Repository, unwanted: string[]): Promise<void> {
  const tree = await origin.snapshot();
  // A checkout within this one has its own copy of what is withheld.
  const ignored = (await origin.ignored()).filter((path) => !existsSync(join(origin.root, path, '.git')));
  const carried = await copy.fill({ tree, ignored });
  for (const path of unwanted) rmSync(join(copy.top, path), { recursive: true, force: true });

  const inTop = (path: string): string => posix.join(origin.prefix, path);
  const isThere = (path: string): boolean => isPresent(join(copy.top, path));
  const files = [...(await origin.list(tree)).keys()].map(inTop).filter(isThere);
  const git = gitIn({ cwd: copy.top, config: [...COMMITTING, 'core.safecrlf=false', 'maintenance.auto=false'] });
  await git(['init', '--quiet', '--template=', '--initial-branch=main']);
  await git(['update-index', '--add', '-z', '--stdin'], joinRecords(files));
  await git(['commit', '--quiet', '--allow-empty', '--message=Base']);
  ignoreAsOrigin(origin, copy.top, carried.map(inTop).filter(isThere), unwanted);
}

/** The user's private ignore rules hold here too, but for those that would name a withheld file. */
function ignoreAsOrigin(origin: Repository, top: string, carried: string[], unwanted: string[]): void {
  const theirs = join(origin.commonFolder, 'info', 'exclude');
  const rules = (existsSync(theirs) ? readFileSync(theirs, 'utf8').split('\n') : []).filter(
    (rule) => !unwanted.some((path) => rule.includes(basename(path))),
  );
  const literal = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
  mkdirSync(join(top, '.git', 'info'), { recursive: true });
  writeFileSync(join(top, '.git', 'info', 'exclude'), `${[...rules, ...carried.map(literal)].join('\n')}\n`);
}
