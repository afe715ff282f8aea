// The hidden `bridge` command: all that the Claude Code plugin does. Each job reads JSON on stdin and writes JSON.
import { json } from 'node:stream/consumers';
import type { Message, SlashCommand } from '../../../plugin/hooks/messages.ts';
import { fenced } from '../../briefs/markup.ts';
import { chainFolder, inspectRun } from '../../chain/store.ts';
import { UserError } from '../../support/errors.ts';
import { outcomeText } from '../../views/outcome.ts';
import { currentStore } from '../project.ts';
import { followedIds, isUnderWay, unfollow } from './followed.ts';
import { isAttended, sessionProgram } from './session.ts';
import { type Cli, runSlashCommand, type SlashAnswer } from './slash-command.ts';
import { watchRuns } from './watch.ts';
import { outcomeNote } from './wording.ts';

/** The input of a `UserPromptExpansion` hook. */
interface Expansion {
  command_name: string;
  command_args: string;
  permission_mode?: string;
}

const JOBS: Record<string, (cli: Cli) => Promise<void>> = {
  command: answerMod,
  watch: watchForMod,
  'command-hook': answerHook,
  'prompt-hook': reportToPrompt,
};

export async function bridge(job: string, cli: Cli): Promise<number> {
  const perform = Object.hasOwn(JOBS, job) ? JOBS[job] : undefined;
  if (perform === undefined) throw new UserError(`The plugin asked for "${job}". Run \`neuralrelay plugin install\`.`);
  await perform(cli);
  return 0;
}

function write(value: object): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

const send: (message: Message) => void = write;

function answer(slash: SlashCommand, cli: Cli, live: boolean): Promise<SlashAnswer> {
  const program = sessionProgram(process.env);
  if (program) process.env.CLAUDE_CODE_EXECPATH = program;
  return runSlashCommand(slash, cli, { attended: isAttended(process.env), live });
}

async function answerMod(cli: Cli): Promise<void> {
  const { text, watch = false, ...rest } = await answer((await json(process.stdin)) as SlashCommand, cli, true);
  // It is drawn as Markdown, after the plugin's name. Under `-p` it is printed as it is.
  send({ type: 'answer', ...rest, watch, text: `\n${isAttended(process.env) ? fenced(text, 'text') : text}` });
}

async function watchForMod(): Promise<void> {
  if (!isAttended(process.env)) return;
  const sessionEnded = new AbortController();
  process.stdout.once('error', () => sessionEnded.abort());
  await watchRuns(await currentStore(), send, sessionEnded.signal);
}

async function answerHook(cli: Cli): Promise<void> {
  const { command_name, command_args, permission_mode } = (await json(process.stdin)) as Expansion;
  const slash = { name: command_name, args: command_args, permissionMode: permission_mode };
  const { text } = await answer(slash, cli, false);
  const hookSpecificOutput = { hookEventName: 'UserPromptExpansion', suppressOriginalPrompt: true };
  write({ decision: 'block', reason: text, hookSpecificOutput });
}

/** Without a mod nothing can speak up when a run ends, so its outcome rides on the user's next prompt. */
async function reportToPrompt(): Promise<void> {
  const { prompt } = (await json(process.stdin)) as { prompt: string };
  // A slash command may make no request, and the note would be lost with it.
  if (!isAttended(process.env) || prompt.trimStart().startsWith('/')) return;
  const store = await currentStore();
  const ended = followedIds(store)
    .map((id) => inspectRun(chainFolder(store, id)).run)
    .filter((run) => !isUnderWay(run));
  if (ended.length === 0) return;
  write({
    systemMessage: ended.map((run) => outcomeText(run)).join('\n\n'),
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: ended.map(outcomeNote).join('\n\n') },
  });
  for (const { id } of ended) unfollow(store, id);
}
