// npm runs this in a clone, to install it or to pack it. It is plain JavaScript, since no package may be there yet.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;

function npm(...args) {
  // The flags of the npm that started this come down in the environment, and its stdout may be JSON.
  const here = ['--global=false', '--location=project', '--dry-run=false', '--json=false'];
  execFileSync(process.execPath, [env.npm_execpath, ...args, ...here], { stdio: ['ignore', 2, 2] });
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
  if (!existsSync('node_modules/tsx')) npm('ci', '--include=dev', '--include=optional', '--ignore-scripts');
  npm('run', 'build');
}
