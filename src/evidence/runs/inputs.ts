// What a check's result depends on: files, variables, tools and installed packages.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import which from 'which';
import { environmentAt } from '../../project/copy/environment.ts';
import { sitePackagesAt, sitePackagesIn } from '../../project/copy/python.ts';
import { findFiles } from '../../project/find-files.ts';
import { hasAny } from '../../project/manifests.ts';
import { namesIn } from '../../project/paths.ts';
import type { Check } from '../../protocol/plan.ts';
import { digest } from '../../support/digest.ts';
import { orUndefined } from '../../support/errors.ts';
import { upwards } from '../../support/folders.ts';

/** What differs from one terminal or launch to the next, and means nothing to a test. */
const INCIDENTAL =
  /^(_|PWD|OLDPWD|SHLVL|INIT_CWD|COLUMNS|LINES|WINDOWID|STY|GPG_TTY|LaunchInstanceID|SECURITYSESSIONID|(__CF|XPC_|TERM|ITERM|TMUX|SSH|XDG_SESSION|DBUS|VSCODE|KITTY|WEZTERM|WT_|CLAUDE|NEURALRELAY|npm_).*)$/;
const TOOLS = ['node', 'python', 'python3', 'pytest', 'go', 'cargo', 'java', 'ruby'];
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** Tells the files that a check's result depends on, by its `paths`. A folder stands for all that is in it. */
export function inputsOf({ paths }: Check): (path: string) => boolean {
  if (paths.length === 0) return () => true;
  const globs = paths.map((glob) => glob.replace(/\/$/, '')).flatMap((glob) => [glob, `${glob}/**`]);
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const matches = picomatch(included.length === 0 ? '**' : included, { dot: true, ignore: excluded });
  return (path) => matches(path);
}

/** Changes when a check may give another result on the same files: other variables, tools or installed packages. */
export async function environmentOf(check: Check, root: string): Promise<string> {
  const env = environmentAt(root);
  const variables = Object.entries(env).filter(([name]) => !INCIDENTAL.test(name));
  const tools = TOOLS.flatMap((tool) => which.sync(tool, { nothrow: true, path: env.PATH }) ?? []);
  const folders = [root, join(root, check.cwd)];
  const modules = folders.flatMap(upwards).map((folder) => join(folder, 'node_modules'));
  const vendored = folders.map((folder) => join(folder, 'vendor'));
  return digest([
    variables.map(([name, value]) => `${name}=${value}`).toSorted(),
    tools.map(stamp),
    modules.flatMap((folder) => INSTALL_RECORDS.map((record) => stamp(join(folder, record)))),
    [...modules, ...(await sitePackages(check, root)), ...vendored].map(packagesIn),
    folders.flatMap((folder) => findFiles(folder, '.env*')).map(stamp),
  ]);
}

/** Where a check's Python packages may be installed: in the project's virtual environment, or with the Python on the path. */
export async function sitePackages(check: Check, root: string): Promise<string[]> {
  const folders = [root, join(root, check.cwd)];
  const usesPython =
    /pytest|python/.test(check.run) || folders.some((folder) => hasAny(folder, 'pyproject.toml', 'setup.py'));
  return usesPython ? [...folders.flatMap(sitePackagesIn), ...(await sitePackagesAt(root))] : [];
}

/** Tools keep their caches among the packages, under names with a dot or underscores. */
function packagesIn(folder: string): string[] {
  return namesIn(folder).filter((name) => !/^(\.|__pycache__)/.test(name));
}

function stamp(file: string): string {
  const stats = orUndefined(() => statSync(file));
  return stats ? `${file} ${stats.size} ${stats.mtimeMs}` : '';
}
