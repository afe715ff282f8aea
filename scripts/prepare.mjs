// npm runs this in a clone, to install it or to pack it. It is plain JavaScript, since no package may be there yet.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;

// The flags of the npm that started this come down in the environment.
const HERE = {
  npm_config_global: 'false',
  npm_config_location: 'project',
  npm_config_dry_run: 'false',
  npm_config_json: 'false',
};

function npm(...args) {
  // That npm's stdout may be JSON.
  execFileSync(process.execPath, [env.npm_execpath, ...args], { env: { ...env, ...HERE }, stdio: ['ignore', 2, 2] });
}

/** The optional packages are the tests' programs, such as Claude Code, and most of the download. */
function installForBuild() {
  npm('ci', '--include=dev', '--omit=optional', '--ignore-scripts', '--no-audit', '--no-fund');
  // The build needs one of them, which this fetches and checks against a hash. It says so as if that were a fault.
  execFileSync(process.execPath, ['node_modules/esbuild/install.js'], { env: { ...env, ...HERE }, stdio: 'pipe' });
}

/**
 * Before version 12, npm passes `--global` on to the install that should fetch a git clone's packages. That one fetches
 * none, moves the folder that is being installed aside, and links the clone there, which is then deleted.
 */
function takeBackGlobalLink() {
  const packages = join(env.npm_config_global_prefix ?? '', process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const place = join(packages, 'neuralrelay');
  if (!existsSync(place) || realpathSync(place) !== realpathSync('.')) return;
  unlinkSync(place);
  const aside = readdirSync(packages).find((name) => /^\.neuralrelay-\w{8}$/.test(name));
  if (aside) renameSync(join(packages, aside), place);
  else mkdirSync(place);
}

// For a git URL this runs twice: in that install, and then to pack the clone. One build is enough.
if (env._PACOTE_NO_PREPARE_ && realpathSync(env.INIT_CWD) === realpathSync('.')) takeBackGlobalLink();
else {
  if (!existsSync('node_modules/tsx')) installForBuild();
  npm('run', 'build');
}
