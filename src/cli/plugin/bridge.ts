// The hidden `bridge` command: all that the Claude Code plugin does. Each job reads JSON on stdin and writes JSON.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Message, SlashCommand } from '../../../plugin/hooks/messages.ts';
import { fenced } from '../../briefs/markup.ts';
import { chainFolder, inspectRun } from '../../chain/store.ts';
import { platform } from '../../processes/platforms/current.ts';
import { orUndefined, UserError } from '../../support/errors.ts';
import { currentStore } from '../project.ts';
import { shownOutcome } from '../to-show.ts';
import { followedIds, isUnderWay, unfollow } from './followed.ts';
import { gateAtPrompt } from './gate/hooks.ts';
import { addHandoverGrammar } from './handover/commands.ts';
import { type Stop, showDraft } from './handover/hooks.ts';
import { spends } from './handover/spending.ts';
import { hasConversation } from './handover/transcript.ts';
import { DRAFT_IF_ASKED, DRAFT_NOW, NOT_FROM_A_SHELL } from './handover/wording.ts';
import { type Cli, runSlashCommand, type SlashAnswer } from './slash-command.ts';
import { watchRuns } from './watch.ts';
import { outcomeNote, shownText } from './wording.ts';

/** The input of a `UserPromptExpansion` hook. */
interface Expansion {
  command_name: string;
  command_args: string;
  permission_mode?: string;
  session_id: string;
  transcript_path: string;
}

/** What a job returns is written as its answer. */
const JOBS: Record<string, (cli: Cli) => Promise<object | void>> = {
  command: async (cli) => answerMod((await json(process.stdin)) as SlashCommand, cli),
  watch: watchForMod,
  'command-hook': async (cli) => answerHook((await json(process.stdin)) as Expansion, cli),
  'prompt-hook': reportToPrompt,
  'draft-hook': async (cli) => showDraft((await json(process.stdin)) as Stop, cli),
  'shell-hook': guardShell,
};

export async function bridge(job: string, cli: Cli): Promise<void> {
  const perform = Object.hasOwn(JOBS, job) ? JOBS[job] : undefined;
  if (perform === undefined) throw new UserError(`The plugin asked for "${job}". Run \`neuralrelay plugin install\`.`);
  addHandoverGrammar(cli.grammar);
  const output = await perform(cli);
  if (output) write(output);
}

function write(value: object): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

function answer(slash: SlashCommand, cli: Cli, live: boolean): Promise<SlashAnswer> {
  const program = sessionProgram(process.env);
  if (program) process.env.CLAUDE_CODE_EXECPATH = program;
  return runSlashCommand(slash, cli, { attended: isAttended(process.env), live });
}

async function answerMod(slash: SlashCommand, cli: Cli): Promise<Message> {
  const { text, forClaude, ...rest } = await answer(slash, cli, true);
  if (forClaude) return { type: 'pass' };
  // It is drawn as Markdown, after the plugin's name. Under `-p` it is printed as it is.
  return { type: 'answer', ...rest, text: `\n${isAttended(process.env) ? fenced(text, 'text') : text}` };
}

async function watchForMod(): Promise<void> {
  if (!isAttended(process.env)) return;
  const sessionEnded = new AbortController();
  process.stdout.once('error', () => sessionEnded.abort());
  await watchRuns(await currentStore(), write, sessionEnded.signal);
}

async function answerHook(input: Expansion, cli: Cli): Promise<object> {
  const { command_name: name, command_args: args, permission_mode: permissionMode, session_id: session } = input;
  const slash = { name, args, permissionMode, session, hasConversation: hasConversation(input.transcript_path) };
  const { text, forClaude } = await answer(slash, cli, false);
  const hookEventName = 'UserPromptExpansion';
  if (forClaude) return { hookSpecificOutput: { hookEventName, additionalContext: DRAFT_NOW } };
  return { decision: 'block', reason: text, hookSpecificOutput: { hookEventName, suppressOriginalPrompt: true } };
}

/** A hook's refusal holds in every permission mode, and against every allow rule. */
async function guardShell(): Promise<void> {
  const { tool_input } = (await json(process.stdin)) as { tool_input: { command?: string } };
  if (!spends(tool_input.command ?? '')) return;
  const refusal = { permissionDecision: 'deny', permissionDecisionReason: NOT_FROM_A_SHELL };
  write({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...refusal } });
}

/** Without a mod nothing can speak up when a run ends, so its outcome rides on the user's next prompt. */
async function reportToPrompt(): Promise<void> {
  const input = (await json(process.stdin)) as { prompt: string };
  if (process.env.NEURALRELAY_GATED) await gateAtPrompt(input);
  // A slash command may make no request, and the note would be lost with it.
  if (input.prompt.trimStart().startsWith('/')) return;
  const store = await currentStore();
  const ended = (isAttended(process.env) ? followedIds(store) : [])
    .map((id) => inspectRun(chainFolder(store, id)).run)
    .filter((run) => !isUnderWay(run));
  const notes = [...ended.map(outcomeNote), ...(process.env.NEURALRELAY_NAMED ? [DRAFT_IF_ASKED] : [])];
  if (notes.length === 0) return;
  const shown = await Promise.all(ended.map((run) => shownOutcome(run, store)));
  write({
    systemMessage: shownText(shown.join('\n\n')) || undefined,
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: notes.join('\n\n') },
  });
  for (const { id } of ended) unfollow(store, id);
}

/** False under `claude -p` and the SDK, where nobody is there to come back to a run. */
function isAttended(env: NodeJS.ProcessEnv): boolean {
  const stated = env.CLAUDE_CODE_SESSION_ATTENDED;
  return stated === undefined ? !env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') : stated !== '0';
}

/** The program of the Claude Code session that started this process. Undefined where it is a script under Node, or an update has removed it. */
function sessionProgram(env: NodeJS.ProcessEnv): string | undefined {
  if (!/^\d+$/.test(env.CLAUDE_PID ?? '')) return undefined;
  // Where it cannot be told, `claude` on PATH is the best guess, and the runner makes it.
  const program = orUndefined(() => platform.programOf(Number(env.CLAUDE_PID))) ?? '';
  return existsSync(program) && !/^(node|nodejs|bun)(\.exe)?$/i.test(basename(program)) ? program : undefined;
}
