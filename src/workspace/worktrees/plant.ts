// Copies files of the user's into a worktree, so that nothing in the copy leads back into their tree.
import { isUtf8 } from 'node:buffer';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fromRoot } from '../../config/paths.ts';
import { copyWithTimes, type Pool } from './pool.ts';
import { type Move, mayNameTheTree, namesFolder, relocate } from './relocation.ts';

const LARGEST_REWRITTEN_BYTES = 256 * 1024;
const CACHE_AMONG_MODULES = /node_modules[\\/]\.(cache|vite[^\\/]*|tmp)$/;
/** What installers and generators such as Prisma write in place. `.pnpm` and `.store` hold ordinary packages. */
const REWRITTEN_IN_PLACE = /node_modules[\\/]\.(?!(pnpm|store)[\\/][^\\/]+[\\/])|\.(pth|tsbuildinfo)$|install-state/;

interface Route {
  source: string;
  /** Where its links are to be read from, if `source` is itself a copy. */
  standsFor?: string;
  target: string;
}

export interface Planting {
  move: Move;
  pool: Pool;
  /** Whether a source file belongs to an installed package, and may be shared between worktrees. */
  isPackage: (file: string) => boolean;
  /** Whether the user's full path is to be replaced in any text, and not only in packages' launchers and records. */
  relocatesText?: boolean;
  signal?: AbortSignal;
}

export async function plant(route: Route, planting: Planting): Promise<void> {
  const visit = async (path: string): Promise<void> => {
    const [source, target] = [join(route.source, path), join(route.target, path)];
    const stats = lstatSync(source, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) symlinkSync(linkTarget(route, path, planting.move), target, 'junction');
    else if (stats?.isFile()) plantFile(source, stats, target, planting);
    else if (stats?.isDirectory() && !CACHE_AMONG_MODULES.test(source)) {
      mkdirSync(target, { recursive: true });
      for (const name of readdirSync(source)) await visit(join(path, name));
      // The calls above block, being much the faster kind. This lets a stop be heard.
      await nextTurn();
      planting.signal?.throwIfAborted();
    }
  };
  mkdirSync(dirname(route.target), { recursive: true });
  await visit('');
}

/** A link into what is copied, or into the project as a workspace's is, leads into the worktree. Others lead where they did. */
function linkTarget({ source, standsFor = source, target }: Route, path: string, move: Move): string {
  const written = readlinkSync(join(source, path));
  const leadsTo = resolve(dirname(join(standsFor, path)), written);
  const [inCopy, inTree] = [fromRoot(standsFor, leadsTo), fromRoot(move.from, leadsTo)];
  const moved = inCopy === undefined ? inTree && join(move.to, inTree) : join(target, inCopy);
  if (moved === undefined) return leadsTo;
  return isAbsolute(written) ? moved : relative(dirname(join(target, path)), moved) || '.';
}

function plantFile(source: string, stats: Stats, target: string, planting: Planting): void {
  const { from, to } = planting.move;
  const isPackage = planting.isPackage(source);
  const mayRewrite = isPackage ? mayNameTheTree(source) : planting.relocatesText;
  const text = mayRewrite && stats.size <= LARGEST_REWRITTEN_BYTES ? textIn(source) : '';
  if (text !== '' && namesFolder(text, from)) writeFileSync(target, relocate(text, from, to), { mode: stats.mode });
  else if (isPackage && !REWRITTEN_IN_PLACE.test(source)) planting.pool.share(source, stats, target);
  else copyWithTimes(source, stats, target);
}

/** Empty for a file that is not text. */
function textIn(file: string): string {
  const bytes = readFileSync(file);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : '';
}
