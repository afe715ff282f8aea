// Finds NeuralRelay and runs `neuralrelay bridge JOB` on this process's stdin and stdout.
// It needs no build and no packages, and it parses on old Nodes, so that it can say what is missing.
import { spawn } from 'child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'path';
import { fileURLToPath } from 'url';

const job = process.argv[2];
const packageRoot = dirname(dirname(fileURLToPath(import.meta.url)));
const isWindows = process.platform === 'win32';
/** What in a hook's input concerns NeuralRelay. Most have nothing, and need not load the CLI. */
const CONCERNS = {
  'prompt-hook': (input) => /(^|[^\w.~/\\-])\/?neural[ -]?relay(?![\w/\\-]|\.\w)/i.test(input.prompt),
  'draft-hook': (input) => /^`{3,}neuralrelay\b/m.test(input.last_assistant_message),
  'shell-hook': (input) => /neuralrelay/i.test(input.tool_input.command),
};

function isInPackage() {
  try {
    return JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).name === 'neuralrelay';
  } catch {
    return false;
  }
}

function findProgram() {
  const cli = join(packageRoot, 'dist', 'cli.js');
  if (isInPackage() && existsSync(cli)) return { command: process.execPath, args: [cli], shell: false };
  const found = (process.env.PATH || '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, isWindows ? 'neuralrelay.cmd' : 'neuralrelay'))
    .find(existsSync);
  // Only a shell runs npm's shim on Windows. It sees these fixed words, and never the user's.
  return found && { command: isWindows ? `"${found}"` : found, args: [], shell: isWindows };
}

function howToInstall() {
  return isInPackage()
    ? `Run \`npm install\` in ${packageRoot}, then try again.`
    : "Install it with `npm install --global`, as NeuralRelay's README says, then try again.";
}

/** Whether a run here is owed a report. Most prompts and sessions have none, and need not load the CLI. */
function hasFollowedRuns(folder) {
  const marks = join(folder, '.neuralrelay', 'followed');
  if (existsSync(marks) && readdirSync(marks).length > 0) return true;
  return dirname(folder) !== folder && hasFollowedRuns(dirname(folder));
}

/** The top of the checkout that a folder is in, if `neuralrelay gate on` was run for its repository. */
function gatedCheckout(folder) {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return dirname(folder) === folder ? undefined : gatedCheckout(dirname(folder));
  // In a linked worktree, one file names its git folder, and another there the repository's.
  const follow = (from, file) =>
    existsSync(file) && statSync(file).isFile()
      ? resolve(
          from,
          readFileSync(file, 'utf8')
            .replace(/^gitdir: /, '')
            .trim(),
        )
      : undefined;
  const own = follow(folder, dotGit) || dotGit;
  return existsSync(join(follow(own, join(own, 'commondir')) || own, 'neuralrelay', 'gate')) ? folder : undefined;
}

/** A hook runs wherever Claude's last `cd` went. That counts only if it is another checkout with the gate on. */
function gatedFolder() {
  const project = process.env.CLAUDE_PROJECT_DIR || process.cwd();
  const [here, there] = [process.cwd(), project].map(gatedCheckout);
  return here && here !== there ? here : there && project;
}

function fail(reason) {
  if (job === 'command-hook') console.log(JSON.stringify({ decision: 'block', reason }));
  else if (job === 'gate-stop')
    console.log(JSON.stringify({ systemMessage: `NeuralRelay did NOT verify this turn. ${reason}` }));
  else if (job === 'draft-hook') console.log(JSON.stringify({ systemMessage: reason }));
  else console.error(reason);
}

function launch(work, { gated = '', named = false, input }) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    return fail(`NeuralRelay needs Node 20.19 or later (https://nodejs.org). The node on PATH is ${process.version}.`);
  }
  const program = findProgram();
  if (!program) {
    const lack = isInPackage() ? 'NeuralRelay is not built.' : 'The plugin needs the `neuralrelay` program on PATH.';
    return fail(`${lack} ${howToInstall()}`);
  }
  const child = spawn(program.command, [...program.args, 'bridge', work], {
    stdio: [input === undefined ? 'inherit' : 'pipe', 'inherit', 'pipe'],
    env: {
      ...process.env,
      NEURALRELAY_HOST: 'claude-code',
      NEURALRELAY_GATED: gated,
      NEURALRELAY_NAMED: named ? '1' : '',
    },
    shell: program.shell,
    windowsHide: true,
  });
  if (child.stdin) child.stdin.on('error', () => {}).end(input);
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  child.on('error', (error) => (said += error.message));
  child.on('close', (code) => {
    const cause = said.split('\n').find((line) => /^\w*error/i.test(line)) || said.trim();
    if (code !== 0) fail(`NeuralRelay could not start. ${howToInstall()}\n${cause}`);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
}

function dispatch(input) {
  const named = input !== undefined && CONCERNS[job](JSON.parse(input));
  const gated = job === 'prompt-hook' || job.startsWith('gate-') ? gatedFolder() : undefined;
  const reports = ['prompt-hook', 'watch'].includes(job) && hasFollowedRuns(process.cwd());
  if (job === 'command' || job === 'command-hook' || reports || named) launch(job, { gated, named, input });
  else if (gated) launch(job === 'prompt-hook' ? 'gate-prompt' : job, { gated, input });
}

// A stage's Claude Code loads the user's plugins too. There, only the guard against starting a run has work.
if (!process.env.NEURALRELAY_STAGE || job === 'shell-hook') {
  const pieces = [];
  if (!CONCERNS[job]) dispatch();
  else process.stdin.on('data', (piece) => pieces.push(piece)).on('end', () => dispatch(String(Buffer.concat(pieces))));
}
