// Will a fresh clone, once installed, have the package that a file imports?
import { exec } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quote } from 'shell-quote';
import { kindOf, listsPackages } from '../files.ts';
import { hasAny, packagesListed } from '../manifests.ts';
import { foldersAround, type ModuleTree, stemOf } from './sources.ts';

/** `by chance` is a package that only another one brings along. `unknown` is perhaps no package at all. */
export type Supply = 'declared' | 'by chance' | 'missing' | 'unknown';

/** A host or a framework supplies these. */
const HOSTED =
  /^(bun|vscode|electron|atom|k6|meteor|pnpapi|aws-sdk|server-only|client-only|virtual-.*|@(aws-sdk|theme[\w-]*|site|generated|docusaurus|ember|glimmer|jest|vite)\/.*)$/;
const PYTHON_MANIFEST =
  /(^|\/)(setup\.cfg|tox\.ini|noxfile\.py|Dockerfile|\.github\/workflows\/.*|Pipfile|environment\.ya?ml|[^/]*requirements.*\.(txt|in))$/;
/** These come with a tool, a platform or another version of Python. */
const AT_HAND = /^(_|win32|(setuptools|pip|pytest|distutils|tomllib|annotationlib|compression)$)/;
/** The distributions whose names do not hold the name that is imported. */
const DISTRIBUTIONS: Record<string, string> = {
  bs4: 'beautifulsoup',
  bson: 'pymongo',
  cv2: 'opencv',
  fitz: 'pymupdf',
  google: 'protobuf',
  gridfs: 'pymongo',
  mpl_toolkits: 'matplotlib',
  MySQLdb: 'mysqlclient',
  pkg_resources: 'setuptools',
  skimage: 'scikit-image',
  sklearn: 'scikit-learn',
  _pytest: 'pytest',
};

// Prints "standard", "absent", "required" by another distribution, or "installed" and the distributions that have it.
const ASK_PYTHON = `
import sys, re, importlib.util, importlib.metadata as m
name = sys.argv[1]
plain = lambda text: re.sub("[-_.]", "", re.match("[-.\\\\w]*", text)[0].lower())
if name in sys.stdlib_module_names: print("standard")
elif importlib.util.find_spec(name) is None: print("absent")
else:
    own = [plain(one) for one in m.packages_distributions().get(name, [])]
    needed = {plain(one) for d in m.distributions() for one in d.requires or [] if "extra" not in one}
    print("required" if needed.intersection(own) else "installed", *own)
`;

export async function scriptSupply(file: string, name: string, tree: ModuleTree, top: string): Promise<Supply> {
  const manifests = await Promise.all(tree.above(file, 'package.json').map(tree.read));
  const types = `@types/${name.replace(/^@(.*)\//, '$1__')}`;
  if (manifests.flatMap(packagesListed).some((one) => one === name || one === types)) return 'declared';
  if (manifests.length === 0 || HOSTED.test(name) || isOwnName(name.replace(/^@|\/.*/g, ''), tree)) return 'unknown';

  const scope = name.replace(/\/.*/, '');
  let supply: Supply = 'missing';
  for (const path of await tree.mentioning([scope])) {
    const kind = kindOf(path);
    if (kind !== 'lockfile' && kind !== 'config' && !/\.d\.ts$|(conf(ig)?|map|deno|rc)\b[^/]*$/i.test(path)) continue;
    const text = await tree.read(path);
    const has = (word: string): boolean => text.split(/[\s"'`^]+|node_modules\/|(?<=\w)@/).includes(word);
    const isListing = kind === 'lockfile' || packagesListed(text).includes(name);
    if (isListing && (has(name) || has(`/${name}`))) supply = 'by chance';
    // An alias, a package of the workspace, or something that a build leaves out or makes up.
    const isOnlyOfScope = name !== scope && path.endsWith('package.json') && !text.includes(name);
    if (!isListing && (!isOnlyOfScope || /"(_?module\w+|alias)"/.test(text))) return 'unknown';
  }
  const isLocked = tree.above(file, 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock').length > 0;
  const isInstalled = foldersAround(file).some((folder) => hasAny(join(top, folder), `node_modules/${name}`));
  return isInstalled && !isLocked ? 'by chance' : supply;
}

/** `python` is the command that starts the project's Python in `folder`. */
export async function pythonSupply(name: string, tree: ModuleTree, python: string, folder: string): Promise<Supply> {
  const manifests = tree.filter(
    (path) =>
      PYTHON_MANIFEST.test(path) || (listsPackages(path) && /\.(py|toml)$|(uv|poetry|pdm|Pipfile)\.lock$/.test(path)),
  );
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, '');
  const listed = plain((await Promise.all(manifests.map(tree.read))).join('\n'));
  if (listed.includes(plain((Object.hasOwn(DISTRIBUTIONS, name) && DISTRIBUTIONS[name]) || name))) return 'declared';
  if (isOwnName(name, tree) || AT_HAND.test(name)) return 'unknown';
  const command = `${python} ${quote(['-B', '-c', ASK_PYTHON, name])}`;
  const asking = promisify(exec)(command, { cwd: folder, timeout: 20_000 });
  const [answer, ...distributions] = (await asking.catch(() => ({ stdout: '' }))).stdout.trim().split(' ');
  if (distributions.some((one) => listed.includes(one))) return 'declared';
  if (answer === 'required') return 'by chance';
  return answer === 'absent' || (distributions.length > 0 && manifests.length > 0) ? 'missing' : 'unknown';
}

/** A search path may lead to any file or folder of the project. */
function isOwnName(name: string, tree: ModuleTree): boolean {
  return tree.filter((path) => path.includes(name) && stemOf(path).split('/').includes(name)).length > 0;
}
