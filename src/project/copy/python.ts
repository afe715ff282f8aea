// Where a project's Python packages are, which is often outside it.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isAbsolute, join, posix, resolve } from 'node:path';
import { promisify } from 'node:util';
import { textIn } from '../manifests/project-files.ts';
import { fromRoot, isFile, namesIn } from '../paths.ts';
import { environmentAt } from './environment.ts';
import { type Move, namesFolder } from './relocation.ts';

const PRINT_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';
/** These name an environment by the project's path, so a copy would find none. Both prefer a `.venv`. */
const ASK_FOR_ENVIRONMENT = {
  'poetry.lock': ['poetry', 'env', 'info', '--path'],
  'Pipfile.lock': ['pipenv', '--venv'],
};
const MANIFEST = /^([^/]+\/){0,2}(pyproject\.toml|Pipfile)$/;

const answers = new Map<string, Promise<string[]>>();

/** The lines that a program prints; none where it fails. */
function ask([program = '', ...args]: string[], cwd: string): Promise<string[]> {
  const env = environmentAt(cwd);
  const key = [program, cwd, env.PATH].join('\n');
  const answer =
    answers.get(key) ??
    promisify(execFile)(program, args, { cwd, env, timeout: 30_000 }).then(
      ({ stdout }) => stdout.trim().split(/\r?\n/),
      () => [],
    );
  answers.set(key, answer);
  return answer;
}

/** Those of the Python on the path. Asked, because under pyenv or asdf it is nowhere near its packages. */
export function sitePackagesAt(folder: string): Promise<string[]> {
  return ask(['python3', '-I', '-c', PRINT_FOLDERS], folder);
}

/** Those of the virtual environments that a folder may have. */
export function sitePackagesIn(folder: string): string[] {
  return ['.venv', 'venv', 'env']
    .map((name) => join(folder, name))
    .flatMap((venv) => [join(venv, 'Lib'), ...namesIn(join(venv, 'lib')).map((version) => join(venv, 'lib', version))])
    .map((library) => join(library, 'site-packages'));
}

/** Whether an editable install among these packages leads to one of the trees. */
export function hasEditableInstall(sitePackages: string, trees: readonly string[]): boolean {
  return namesIn(sitePackages)
    .filter((name) => /\.(pth|egg-link)$|^_.*editable.*\.py$/.test(name))
    .some((name) => trees.some((tree) => namesFolder(textIn(sitePackages, name), tree)));
}

/** The virtual environments that belong to the project and lie outside it, each with its place in the copy. */
export async function outsideEnvironments(roots: Move, files: readonly string[]): Promise<Move[]> {
  const folders = new Set(files.filter((file) => MANIFEST.test(file)).map((file) => posix.dirname(file)));
  const found: Move[] = [];
  for (const folder of folders) {
    const from = await environmentFor(resolve(roots.from, folder));
    const isOutside = from && isFile(join(from, 'pyvenv.cfg')) && fromRoot(roots.from, from) === undefined;
    if (isOutside && !found.some((other) => other.from === from))
      found.push({ from, to: resolve(roots.to, folder, '.venv') });
  }
  return found;
}

async function environmentFor(folder: string): Promise<string | undefined> {
  if (existsSync(join(folder, '.venv'))) return undefined;
  const ofUv = environmentAt(folder).UV_PROJECT_ENVIRONMENT;
  if (ofUv && isAbsolute(ofUv) && existsSync(join(folder, 'uv.lock'))) return ofUv;
  const question = Object.entries(ASK_FOR_ENVIRONMENT).find(([lock]) => existsSync(join(folder, lock)))?.[1];
  return question && (await ask(question, folder)).at(-1);
}
