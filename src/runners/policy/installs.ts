// Adding and removing dependencies, so that no code of a new package runs. The switch goes on the one command: in the
// environment, it would also turn off the project's own `pretest` and the like.
import { hasAny, packageIn, packageManagerIn, textIn, yarnMajorIn } from '../../project/manifests.ts';
import { isFlag } from '../../project/shell/commands.ts';
import type { Leaf } from '../../project/shell/leaves.ts';
import { foldersUp, INSTALLS, managerCall, PACKAGE_MANAGER } from '../../project/shell/package-managers.ts';

/** A flag for the end of the command, or a variable for its start; or why it may not run. */
export type Install = { safeguard: string } | { objection: string };

/** What keeps each package manager from running a package's code. */
const SAFEGUARDS: Record<string, string> = {
  // `pnpm remove` does not take the short form in every version. From 11, a script that was held back is an error.
  pnpm: '--config.ignore-scripts=true --config.strict-dep-builds=false',
  yarn: '--ignore-scripts',
  bun: '--ignore-scripts',
  npm: '--ignore-scripts',
  // Building a source distribution runs its code, and installing a wheel runs none.
  uv: '--no-build',
  poetry: 'POETRY_INSTALLER_ONLY_BINARY=:all:',
};
/** Unlike `enableScripts`, this leaves the packages that are built as they are. */
const YARN_BERRY = '--mode=skip-build';

const PLAIN_FLAG =
  /^(-[DdEOPGTq]|--(save(-(dev|exact|optional|peer|prod|catalog))?|dev|exact|peer|optional|workspace|ignore-workspace-root-check|(prefer-)?offline|(no-)?frozen-lockfile|immutable|(package-lock|lockfile)-only|no-(audit|fund|sync|interaction|root)|legacy-peer-deps|ignore-scripts|quiet|frozen|locked|lock|all-[a-z]+|(group|package|extras?|with)(=[\w,.-]+)?))$/;
/** A package from git is built as it is fetched, whatever the switch says. */
const FROM_ELSEWHERE = /:\/\/|(^|@)(git|github|gitlab|bitbucket|gist|exec)[:+@]|(^|.@)\w[\w.-]*\/[\w.-]+(#.*)?$/;
/** So is a Python package that is given by a path or an address, unless it is a wheel. */
const PYTHON_SOURCE = /^(?!.*\.whl$)(\.|.*\/|.*\.(gz|zip)$)/;

/** Undefined for a command that installs nothing. */
export function installBy({ words, folder }: Leaf, root: string): Install | undefined {
  const [manager = '', first = '', ...rest] = words;
  const isPython = manager === 'uv' || manager === 'poetry';
  if (!isPython && !PACKAGE_MANAGER.test(manager)) return undefined;
  const { verb, args, folders } = isPython
    ? { verb: first, args: rest, folders: [folder] }
    : managerCall(words, folder, root);
  if (!INSTALLS.test(verb) && !(isPython && /^(sync|lock)$/.test(verb))) return undefined;

  const places = foldersUp(folders[0] ?? folder, root);
  const own = isPython ? pythonManager(places) : javascriptManager(places);
  if (own === undefined) return { objection: `${manager} manages no project there.` };
  if (own !== manager) return { objection: `This project's package manager is ${own}.` };
  const safeguard =
    manager === 'yarn' && places.some((place) => yarnMajorIn(place) > 1) ? YARN_BERRY : (SAFEGUARDS[manager] ?? '');
  const isBuilt = (spec: string): boolean => (isPython ? PYTHON_SOURCE.test(spec) : isRemote(spec));
  const isOdd = (arg: string): boolean =>
    isFlag(arg)
      ? !safeguard.split(' ').includes(arg) && !PLAIN_FLAG.test(arg)
      : isBuilt(arg) || /^(true|false)$/.test(arg);
  const odd = words.includes('--') ? '--' : args.find(isOdd);
  if (odd === undefined) return { safeguard };
  return { objection: `Add a dependency to this project by its name, without \`${odd}\`.` };
}

function isRemote(spec: string): boolean {
  return FROM_ELSEWHERE.test(spec) && !/\.(tgz|tar\.gz)$/.test(spec.replace(/.*:\/\/.*/s, ''));
}

function javascriptManager(places: string[]): string | undefined {
  return places.map(packageManagerIn).find(Boolean) ?? (places.some((place) => packageIn(place)) ? 'npm' : undefined);
}

function pythonManager(places: string[]): string | undefined {
  const manages = (manager: string, place: string): boolean =>
    hasAny(place, `${manager}.lock`) || textIn(place, 'pyproject.toml').includes(`[tool.${manager}`);
  return places.flatMap((place) => ['uv', 'poetry'].filter((manager) => manages(manager, place)))[0];
}
