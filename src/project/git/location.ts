import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative, resolve, sep } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { upwards } from '../../support/folders.ts';
import { textIfAny } from '../../support/read-text.ts';
import { oneLine, printable } from '../../support/text.ts';
import { GitError, gitIn, orNone } from './command.ts';

/** Where a project's files are, and where its snapshots go. */
export interface GitLocation {
  /** The real path of the folder that a snapshot holds. */
  treeRoot: string;
  /** The project's folder in a snapshot: "" or "a/b/". */
  prefix: string;
  /** Ours, one for each working tree. */
  stateFolder: string;
  /** The git folder that all the working trees share: the user's, or `stateFolder` where the project began without git. */
  commonFolder: string;
  /** Our own git folder, with the snapshots' objects and refs. No command on the user's repository looks into it. */
  storeFolder: string;
  objectFormat: string;
  /** The user's git folder, which says what is tracked and ignored. Null where the project has none. */
  userFolder: string | null;
}

const PRIVATE_FOLDER = join('.neuralrelay', 'git');

export async function locateRepository(projectRoot: string): Promise<GitLocation> {
  if (!statSync(projectRoot, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`Expected the project's folder at ${oneLine(projectRoot)}, but there is none.`);
  }
  const root = realpathSync.native(projectRoot);
  const privateFolder = join(root, PRIVATE_FOLDER);
  const enclosing = await enclosingRepository(root);
  // A project that began without git keeps its private folder, or `git init` would cut earlier runs off.
  if (enclosing !== null && !existsSync(join(privateFolder, 'index'))) return enclosing;
  return {
    treeRoot: root,
    prefix: '',
    stateFolder: privateFolder,
    commonFolder: privateFolder,
    storeFolder: privateFolder,
    objectFormat: 'sha1',
    userFolder: enclosing?.userFolder ?? null,
  };
}

/** True where the store is in the user's git folder, and their objects can be read beside ours. */
export function isInUsersGit({ commonFolder, userFolder }: GitLocation): boolean {
  return commonFolder === userFolder;
}

/** The state folder that is in use for a path, which need not exist. It asks no git, and makes nothing. */
export function stateFolderAbove(path: string): Pick<GitLocation, 'treeRoot' | 'stateFolder'> | undefined {
  for (const treeRoot of upwards(resolve(path))) {
    if (existsSync(join(treeRoot, PRIVATE_FOLDER, 'index')))
      return { treeRoot, stateFolder: join(treeRoot, PRIVATE_FOLDER) };
    if (!existsSync(join(treeRoot, '.git'))) continue;
    // In a linked worktree or a submodule it is a file, which names the folder.
    const gitFolder = /^gitdir: (.*?)\r?\n?$/s.exec(textIfAny(join(treeRoot, '.git')))?.[1] ?? '.git';
    const stateFolder = resolve(realpathSync.native(treeRoot), gitFolder, 'neuralrelay');
    return existsSync(stateFolder) ? { treeRoot, stateFolder } : undefined;
  }
  return undefined;
}

async function enclosingRepository(root: string): Promise<GitLocation | null> {
  const git = gitIn({ cwd: root });
  const questions = ['--is-inside-work-tree', '--show-object-format', '--show-cdup', '--absolute-git-dir'];
  let answers: string[];
  try {
    answers = (await git(['rev-parse', ...questions])).toString().split('\n');
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.stderr.includes('not a git repository (or any')) return null;
    throw unusableRepository(root, error);
  }
  // The git folder comes last, because its name may hold newlines.
  const [inWorkingTree, objectFormat = '', upToRoot = '', ...gitFolderLines] = answers;
  if (inWorkingTree !== 'true') {
    throw new UserError(`${oneLine(root)} is a git folder with no working tree. Run NeuralRelay in a checkout.`);
  }
  const isSubfolder = upToRoot !== '';
  if (isSubfolder && (await orNone(git(['check-ignore', '--quiet', '--no-index', `../${basename(root)}`])))) {
    return null;
  }
  const gitFolder = resolve(gitFolderLines.slice(0, -1).join('\n'));
  const treeRoot = resolve(root, upToRoot);
  const userFolder = commonFolderOf(gitFolder);
  return {
    treeRoot,
    prefix: isSubfolder ? `${relative(treeRoot, root).replaceAll(sep, '/')}/` : '',
    stateFolder: join(gitFolder, 'neuralrelay'),
    commonFolder: userFolder,
    storeFolder: join(userFolder, 'neuralrelay', 'store'),
    objectFormat,
    userFolder,
  };
}

/** A linked worktree's git folder points to the one that has the objects and refs. */
function commonFolderOf(gitFolder: string): string {
  const pointer = join(gitFolder, 'commondir');
  return existsSync(pointer) ? resolve(gitFolder, readFileSync(pointer, 'utf8').trimEnd()) : gitFolder;
}

function unusableRepository(root: string, error: GitError): UserError {
  const advice = error.stderr.includes('dubious ownership')
    ? 'It belongs to another user. Run NeuralRelay as that user or, if you trust it, add it to safe.directory.'
    : 'Repair it so that `git status` works there.';
  return new UserError(
    `Git will not open the repository at ${oneLine(root)}. ${advice}\n${printable(error.stderr).trim()}`,
  );
}
