// The same four stages in takt, on the same Claude Code. Its agents edit nothing, which would cost one more request.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PROJECT, TASK } from '../../test/support/calculator.ts';
import { folderWith, repositoryWith, writeFiles } from '../../test/support/project.ts';
import {
  type ModelRequest,
  type Response,
  type ScriptedApi,
  startScriptedApi,
} from '../../test/support/scripted-api.ts';
import { ownClaude, sealedEnv } from '../../test/support/sealed.ts';
import { type Command, timed } from './timed.ts';

const VERSION = '0.39.0';
const STEPS = ['requirements', 'implementation', 'testing', 'review'];
const NEEDED_TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Glob', 'Grep', 'StructuredOutput'];
/** What NeuralRelay turns off in the client by itself, and a user of takt can turn off by hand. */
const TRIMMED_PROMPT = {
  attribution: { commit: '', pr: '' },
  env: {
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  },
};

export interface Takt {
  name: string;
  /** Whether each step writes a report for the next, and the review has a verdict to give. */
  reports: boolean;
  env: NodeJS.ProcessEnv;
}

function installed(): string {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const folder = join(cache, 'neuralrelay-bench', `takt-${VERSION}`);
  if (!existsSync(join(folder, 'package-lock.json'))) {
    console.error(`Installing takt ${VERSION} in ${folder}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{}');
    // The optional packages are its own copies of the agent clients.
    const flags = ['--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, `takt@${VERSION}`], { cwd: folder, stdio: ['ignore', 2, 2] });
  }
  return join(folder, 'node_modules', 'takt', 'bin', 'takt');
}

function workflow(reports: boolean): object {
  const steps = STEPS.map((name, at) => {
    const onward = { condition: 'Done', next: STEPS[at + 1] ?? 'COMPLETE' };
    const back = { condition: 'Changes requested', next: 'implementation' };
    return {
      name,
      edit: name === 'implementation' || name === 'testing',
      persona: `You do the ${name}.`,
      instruction: `Do the ${name}.`,
      rules: reports && name === 'review' ? [onward, back] : [onward],
      ...(reports && { output_contracts: { report: [{ name: `${name}.md`, format: '# Result' }] } }),
    };
  });
  return { name: 'four', max_steps: STEPS.length, initial_step: STEPS[0], steps };
}

function answer({ tools }: ModelRequest): Response {
  const verdict = { tool: 'StructuredOutput', input: { step: 1, reason: 'Done.' } };
  return tools.includes(verdict.tool) ? { calls: [verdict] } : { say: 'Done.' };
}

export async function inTakt<T>(takt: Takt, work: (command: Command, api: ScriptedApi) => Promise<T>): Promise<T> {
  const flags = '--pipeline --skip-git --quiet --provider claude --workflow four'.split(' ');
  const args = [installed(), ...flags, '--task', TASK];
  const cwd = repositoryWith({ ...PROJECT, '.takt/workflows/four.yaml': JSON.stringify(workflow(takt.reports)) });
  const api = await startScriptedApi(answer);
  try {
    return await work({ program: process.execPath, args, cwd, env: { ...takt.env, ...api.env } }, api);
  } finally {
    await api.close();
  }
}

/** `client` is the user's settings for Claude Code. */
function setUp(name: string, reports: boolean, client: object): Takt {
  const env = sealedEnv({
    TAKT_CLAUDE_CLI_PATH: ownClaude(),
    TAKT_CONFIG_DIR: folderWith({ 'config.yaml': 'notification_sound: false\nanalytics:\n  enabled: false\n' }),
    NO_UPDATE_NOTIFIER: '1',
  });
  writeFiles(env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': JSON.stringify(client) });
  return { name: `takt ${VERSION}, ${name}`, reports, env };
}

/** Asks again after each denial, because the client offers the tools that it had deferred once their search is gone. */
async function unusedTools(deny: string[] = []): Promise<string[]> {
  const offered = await inTakt(setUp('probe', false, { permissions: { deny } }), async (command, api) => {
    await timed(command);
    return new Set(api.requests.flatMap(({ tools }) => tools));
  });
  const more = [...offered].filter((tool) => !NEEDED_TOOLS.includes(tool) && !deny.includes(tool));
  return more.length === 0 ? deny : unusedTools([...deny, ...more]);
}

type SetUps = Record<'reporting' | 'trimmed' | 'cheapest', Takt>;

async function findSetUps(): Promise<SetUps> {
  const trimmed = { permissions: { deny: await unusedTools() }, ...TRIMMED_PROMPT };
  return {
    reporting: setUp('reports', true, {}),
    trimmed: setUp('reports, client trimmed', true, trimmed),
    cheapest: setUp('no reports, client trimmed', false, trimmed),
  };
}

let setUps: Promise<SetUps> | undefined;

export function taktSetUps(): Promise<SetUps> {
  setUps ??= findSetUps();
  return setUps;
}
