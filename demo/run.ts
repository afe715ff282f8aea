// `npm run demo`: the real engine and the real Claude Code on a copy of the sample project, with a scripted model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rememberProject } from '../src/chain/known-projects.ts';
import { packageFile } from '../src/support/package-files.ts';
import type { Cast } from '../test/support/cast.ts';
import { git } from '../test/support/project.ts';
import { CLI, openTheatre } from '../test/support/sealed.ts';
import { CAST, TASK } from './script.ts';

/** Slow enough to watch in a terminal. */
const THINK_MS = process.stdout.isTTY ? 900 : 0;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'neuralrelay-demo-')));
cpSync(packageFile('examples', 'sample-project'), root, { recursive: true });
git(root, 'init', '--quiet');
git(root, 'add', '--all');
git(root, 'commit', '--quiet', '--message=The sample project');

const paced: Cast = Object.fromEntries(
  Object.entries(CAST).map(([stage, player]) => [
    stage,
    async (cue) => ({ ...(await player(cue)), thinkMs: THINK_MS }),
  ]),
);
const { api, env } = await openTheatre(root, paced);

console.log(`SCRIPTED DEMO. No model is called and nothing is spent: the agents' words, and
so the tokens and costs below, come from a script. The engine, Claude Code, git
and the tests are real.

$ neuralrelay start "${TASK}"
`);
const terminal = { TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR };
const cli = spawn(process.execPath, [CLI, 'start', TASK], {
  cwd: root,
  env: { ...env, ...terminal },
  stdio: 'inherit',
});
// Ctrl-C reaches the CLI too, which needs the API until it has stopped.
process.on('SIGINT', () => {});
const [code] = (await once(cli, 'exit')) as [number | null];
await api.close();
// The run had a scratch home, so the user's dashboard has not heard of it.
rememberProject(root);

console.log(`
That run was scripted. To see it in a browser, or to read its chain of handoffs:
  cd ${root} && node ${CLI} open
  cd ${root} && node ${CLI} chain
The dashboard counts it, with its made-up cost, until you delete that folder.`);
process.exitCode = code ?? 1;
