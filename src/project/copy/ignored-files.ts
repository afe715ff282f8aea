// What the files that git ignores are to a copy. Paths are as git lists them: folders end in "/".
import { existsSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';

const PACKAGES_FOLDER = /^(node_modules|vendor|\.yarn|\.bundle|deps|Pods|__pypackages__|bower_components|\.[tn]ox)$/;
/** Parts of an install that lie outside the folders of packages. A library often ignores its lockfile. */
const OF_AN_INSTALL = /(^|\/)(\.yarn\/.|\.pnp\.|vendor\/bundle\/?$)|\.egg-info\/?$|\w[.-]lock(b|\.json|\.yaml)?$/;
const DISPOSABLE =
  /^(__pycache__|\..*cache|\.(turbo|nx|gradle|idea|nyc_output|hypothesis|claude|git)|target|coverage|htmlcov|tmp|logs?)$|\.(pyc|log|tsbuildinfo)$/;
const CACHE_AMONG_MODULES = /node_modules[\\/]\.(cache|vite[^\\/]*|tmp)$/;
const BUILT =
  /(^|\/)(dist|build|out|lib|esm?|cjs|_*generated_*|staticfiles|\.svelte-kit|\.nuxt)\/$|\.(so|pyd|node)$|(^|\/)_version\.py$/;

/** Past these, the rest of the ignored files are left behind, and tests that need them cannot be judged in a copy. */
const MAX_COPIED_BYTES = 200 * 1024 * 1024;
const MAX_COPIED_FILES = 10_000;

/** Whether a package manager put it there. */
export function isInstalled(root: string, path: string): boolean {
  const holdsPackages = PACKAGES_FOLDER.test(basename(path)) || existsSync(join(root, path, 'pyvenv.cfg'));
  return existsSync(join(root, path)) && (holdsPackages || OF_AN_INSTALL.test(path));
}

/** Caches, logs and the like, which a tool makes again when it needs them. */
export function isDisposable(path: string): boolean {
  return DISPOSABLE.test(basename(path));
}

/** Its name says that a build made it. */
export function isSurelyBuilt(path: string): boolean {
  return BUILT.test(path);
}

/** A build can write to a folder of any name. */
export function mayBeBuilt(root: string, path: string): boolean {
  return path.endsWith('/') && !isInstalled(root, path) && !isDisposable(path) && !/(^|\/)\.?v?env\/$/.test(path);
}

export function isWantedAmongPackages(path: string): boolean {
  return !CACHE_AMONG_MODULES.test(path);
}

/** Says yes to the files that are not packages, less the disposable ones, until a copy has had its share. */
export function withinLimits(): (path: string, stats: Stats) => boolean {
  const left = { bytes: MAX_COPIED_BYTES, files: MAX_COPIED_FILES };
  return (path, stats) => {
    if (isDisposable(path) || basename(path) === 'node_modules' || left.files === 0) return false;
    if (!stats.isFile()) return true;
    if (stats.size > left.bytes) return false;
    left.bytes -= stats.size;
    left.files -= 1;
    return true;
  };
}
