// Runs the real CLI and the real Claude Code, cut off from this machine's config, login and model.
import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { packageFile } from '../../src/support/package-files.ts';
import { type Cast, type Cue, director, type Move } from './cast.ts';
import { scratchFolder } from './project.ts';
import { type Response, type ScriptedApi, startScriptedApi } from './scripted-api.ts';
import { ON_WINDOWS } from './tools.ts';

export const CLI = packageFile('dist', 'cli.js');

/** The project's own Claude Code: the platform's package, since npm may not have run the script that links it. */
export function ownClaude(): string {
  const require = createRequire(import.meta.url);
  const platform = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
  const folder = [platform, `${platform}-musl`].flatMap((name) => {
    try {
      return [dirname(require.resolve(`${name}/package.json`))];
    } catch {
      return [];
    }
  })[0];
  if (folder === undefined) throw new Error(`${platform} is not installed. Run \`npm install\`.`);
  return join(folder, ON_WINDOWS ? 'claude.exe' : 'claude');
}

const INHERITED = ['PATH', 'SystemRoot', 'ComSpec', 'PATHEXT', 'TEMP', 'TMP'];

/** Built from an allow-list, with a scratch home. It has no key until `extra` gives one. */
export function sealedEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const home = scratchFolder();
  return {
    ...Object.fromEntries(INHERITED.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
    HOME: home,
    USERPROFILE: home,
    ...(ON_WINDOWS && { APPDATA: home, LOCALAPPDATA: home }),
    GIT_CONFIG_NOSYSTEM: '1',
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    TMPDIR: scratchFolder(),
    LANG: 'C.UTF-8',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    npm_config_update_notifier: 'false',
    NEURALRELAY_CLAUDE: ownClaude(),
    NEURALRELAY_MUTANTS: process.env.NEURALRELAY_MUTANTS ?? 'off',
    ...extra,
  };
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface CliOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
}

export function launchCli(
  args: string[],
  { cwd, env, stdin }: CliOptions,
): { child: ChildProcess; finished: Promise<Finished> } {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env });
  child.stdin.on('error', () => {}).end(stdin);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk: string) => {
      output[name] += chunk;
    });
  }
  return { child, finished: new Promise((resolve) => child.once('close', (code) => resolve({ code, ...output }))) };
}

function asResponse({ write = {}, run, submit, calls = [], ...rest }: Move, root: string, tools: string[]): Response {
  const writes = Object.entries(write).map(([path, content]) =>
    content === null
      ? { tool: 'Bash', input: { command: `rm '${path}'` } }
      : { tool: 'Write', input: { file_path: join(root, path), content: content.toString() } },
  );
  const command = run === undefined ? [] : [{ tool: 'Bash', input: { command: run } }];
  const submitTool = tools.find((name) => name.startsWith('mcp__neuralrelay__submit')) ?? 'StructuredOutput';
  const submission = submit === undefined ? [] : [{ tool: submitTool, input: submit }];
  return { ...rest, calls: [...calls, ...writes, ...command, ...submission] };
}

/** A prompt for Claude itself, whose answer begins and never ends. */
export const NEVER_ANSWERED = 'Think for ever';

export interface Theatre {
  root: string;
  api: ScriptedApi;
  env: NodeJS.ProcessEnv;
  /** One for each request of a stage. */
  cues: Cue[];
  cli(...args: string[]): Promise<Finished>;
  launch(...args: string[]): ReturnType<typeof launchCli>;
}

/** A scripted API on which `cast` plays the agents of the project at `root`. Close `api` when done. */
export async function openTheatre(root: string, cast: Cast): Promise<Theatre> {
  const stage = director(cast, root);
  const api = await startScriptedApi(async ({ said, tools }) => {
    if (said.at(-1)?.includes(NEVER_ANSWERED)) return { breaks: 'hang' };
    const brief = said.findLast((text) => /^Pipeline: /m.test(text));
    // Without a brief it is no stage's request: it is that of a user's own session.
    return brief === undefined
      ? { say: 'Noted.' }
      : asResponse(await stage.direct(brief, said.at(-1) ?? ''), root, tools);
  });
  const env = sealedEnv(api.env);
  const launch: Theatre['launch'] = (...args) => launchCli(args, { cwd: root, env });
  return { root, api, env, cues: stage.cues, launch, cli: (...args) => launch(...args).finished };
}
