// The real Claude Code with the plugin loaded, as a user would run it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/support/package-files.ts';
import { HONEST, PROJECT } from '../support/calculator.ts';
import type { Cast, Player } from '../support/cast.ts';
import { type Files, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { CLI, type Finished, openTheatre, ownClaude, type Theatre } from '../support/sealed.ts';

export const PLUGIN = packageFile('plugin');
const NO_CHECKS: Files = { ...PROJECT, 'neuralrelay.yaml': 'checks: none\n' };

const withRelativePaths =
  (player: Player): Player =>
  async (cue) => {
    const { write = {}, ...move } = await player(cue);
    const calls = Object.entries(write).map(([file_path, content]) => ({
      tool: 'Write',
      input: { file_path, content },
    }));
    return { ...move, calls };
  };

/** The honest cast for a worktree, whose path is not known beforehand. */
export const IN_ANY_FOLDER: Cast = Object.fromEntries(
  Object.entries(HONEST).map(([stage, player]) => [stage, withRelativePaths(player)]),
);

export async function stageProject(cast: Cast = HONEST, files: Files = NO_CHECKS): Promise<Theatre> {
  const theatre = await openTheatre(repositoryWith(files), cast);
  onTestFinished(() => theatre.api.close());
  return theatre;
}

/** A copy of plugin/ alone, as an install from git makes. Without `modules` it is what a client with no mods loads. */
export function pluginCopy({ mod }: { mod: boolean }): string {
  const copy = join(scratchFolder(), 'the plugin');
  cpSync(PLUGIN, copy, { recursive: true, filter: (path) => !path.endsWith('types') });
  const file = join(copy, 'hooks', 'hooks.json');
  if (!mod) writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), modules: undefined }));
  return copy;
}

/** A folder for PATH with only these programs. */
export function binWith(programs: Record<string, string>): string {
  const bin = scratchFolder();
  for (const [name, target] of Object.entries(programs)) symlinkSync(target, join(bin, name));
  return bin;
}

export function withCliOnPath(): NodeJS.ProcessEnv {
  return { PATH: `${binWith({ neuralrelay: CLI })}${delimiter}${process.env.PATH}` };
}

export interface Launch {
  /** Null leaves it to what is installed. */
  plugin?: string | null;
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

/** Auto mode, which is the default, has a classifier that makes requests of its own. */
export const PROMPTING: Launch = { args: ['--permission-mode', 'default'] };

function launch({ root, env: sealed }: Theatre, { plugin = PLUGIN, args = [], env }: Launch) {
  const { NEURALRELAY_CLAUDE: _, ...rest } = sealed;
  // A decoy comes first on PATH: a run has to find the client that launched it.
  const path = env?.PATH ?? rest.PATH;
  const PATH = `${binWith({ claude: '/usr/bin/false' })}${delimiter}${path}`;
  const loading = plugin === null ? [] : ['--plugin-dir', plugin];
  return spawn(ownClaude(), ['-p', ...loading, ...args], { cwd: root, env: { ...rest, ...env, PATH } });
}

/** `claude -p`, with the prompt on stdin. */
export async function headless(theatre: Theatre, prompt: string, options: Launch = {}): Promise<Finished> {
  const child = launch(theatre, options);
  child.stdin.end(prompt);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

export interface Session {
  /** Resolves to what the turn printed. */
  type(prompt: string): Promise<string>;
  /** Waits until Claude Code has sent its host a message that matches. */
  shows(pattern: RegExp): Promise<string>;
  quit(): Promise<void>;
}

/** A session with someone at the prompt, driven the way that an editor drives it. */
export function attended(theatre: Theatre, options: Launch = {}): Session {
  // Such a session uses a key from the environment only once its user has approved it.
  const approval = { customApiKeyResponses: { approved: [theatre.api.env.ANTHROPIC_API_KEY] } };
  writeFiles(theatre.env.CLAUDE_CONFIG_DIR ?? '', { '.claude.json': JSON.stringify(approval) });
  const streaming = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const env = { ...options.env, CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' };
  const child = launch(theatre, { ...options, args: [...streaming, ...(options.args ?? [])], env });
  const closed = once(child, 'close');
  const lines: string[] = [];
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
  const until = <Found>(find: () => Found | undefined): Promise<Found> =>
    vi.waitFor(
      () => {
        const found = find();
        if (found === undefined) throw new Error(`Still waiting, after:\n${lines.slice(-8).join('\n')}`);
        return found;
      },
      { timeout: 90_000 },
    );
  const quit = async (): Promise<void> => {
    child.kill();
    await closed;
  };
  onTestFinished(quit);
  return {
    quit,
    shows: (pattern) => until(() => lines.find((line) => pattern.test(line))),
    async type(prompt) {
      const from = lines.length;
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: prompt } })}\n`);
      const events = () => lines.slice(from).map((line) => JSON.parse(line));
      return (await until(() => events().find((event) => event.type === 'result'))).result;
    },
  };
}

/** The address at which the theatre's one session listens for runs. */
export function relayOf({ env: { TMPDIR = '' } }: Theatre): string {
  const socket = readdirSync(TMPDIR, { recursive: true, encoding: 'utf8' }).find((path) => /[\\/]relay$/.test(path));
  if (socket === undefined) throw new Error('No session is listening.');
  return join(TMPDIR, socket);
}

export function claudePlugin(env: NodeJS.ProcessEnv, ...args: string[]): Finished {
  const { status, stdout, stderr } = spawnSync(ownClaude(), ['plugin', ...args], { env, encoding: 'utf8' });
  return { code: status, stdout, stderr };
}

/** The requests that no stage made. */
export function ownRequests({ api }: Theatre): string[] {
  return api.requests.map(({ said }) => said.join('\n')).filter((said) => !/^Pipeline: /m.test(said));
}

export async function latestRun(theatre: Theatre) {
  return JSON.parse((await theatre.cli('status', '--json')).stdout);
}
