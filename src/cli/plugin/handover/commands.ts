// The user's side of a hand-over: the commands that ask for a draft, and those that answer one.
import { type Command, Option } from 'commander';
import { UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';
import { EXIT_USAGE } from '../../exit-codes.ts';
import { capture } from '../capture.ts';
import { argumentsOf, type CommandLine, flagName, hasFlag, parseCommandLine } from '../command-line.ts';
import type { Cli, SlashAnswer } from '../slash-command.ts';
import { codeOf, dropDraft, keep, kept } from './draft.ts';
import { IMAGE_LABEL, referenceIn } from './leaning.ts';
import { draftText } from './wording.ts';

export const TAKES_A_TASK = ['start', 'quick', 'plan'];
const OWN_FLAGS = ['--draft', '--as-is'];

/** What the plugin has, and a shell has not. */
export function addHandoverGrammar(program: Command): void {
  for (const command of program.commands.filter((one) => TAKES_A_TASK.includes(one.name()))) {
    for (const flag of OWN_FLAGS) command.addOption(new Option(flag));
  }
  program.commandsGroup(program.commands[0]?.helpGroup() ?? '');
  program.command('go').argument('[code]').description("start Claude's draft of a task; alone, show it");
  program.command('drop').description('discard that draft');
}

/** Words that only point at a task are not its text, so the flags that end them are flags, with or without quotes. */
export function parseWithDrafts(grammar: Command, typed: string): CommandLine {
  // Claude Code turns an image that is dragged in into a label, and gives the image to Claude alone.
  const line = parseCommandLine(grammar, typed.replace(/--attach[ =]\[Image #\d+\]/g, '--draft'));
  if (!TAKES_A_TASK.includes(line.path.join(' '))) {
    if (!typed.match(IMAGE_LABEL)) return line;
    throw new UserError('A pasted image can go only with a new task. Type the path of its file after --attach.');
  }
  const words = line.operands.join(' ');
  const at = words.search(/\s--[a-z]/);
  if (line.flagsInText.length === 0 || at === -1 || !referenceIn(words.slice(0, at))) return line;
  const { flags, operands } = parseCommandLine(grammar, `${line.path.join(' ')} ${words.slice(at)}`);
  if (operands.length > 0) return line;
  return { ...line, flags: [...line.flags, ...flags], operands: [words.slice(0, at)], flagsInText: [] };
}

export function withoutOwnFlags(line: CommandLine): CommandLine {
  return { ...line, flags: line.flags.filter((flag) => !OWN_FLAGS.includes(flag)) };
}

/** Throws where the task cannot be understood, and Claude could not help. */
export function needsDraft(line: CommandLine, session: { hasConversation: boolean; attended: boolean }): boolean {
  const has = (name: string): boolean => line.flags.some((flag) => flagName(flag) === name);
  if (!TAKES_A_TASK.includes(line.path.join(' ')) || hasFlag(line, '--help', '-h')) return false;
  const rival = ['--as-is', '--task-file', '--dry-run'].find(has);
  if (rival && has('--draft')) throw new UserError(`--draft has Claude write the task, so it cannot go with ${rival}.`);
  if (rival) return false;
  const task = line.operands.join(' ');
  if (task.match(IMAGE_LABEL) || has('--draft')) return true;
  if (task === '') return session.hasConversation && !has('--issue');
  const reference = referenceIn(task);
  if (reference === undefined) return false;
  // A script has no conversation to lean on, and nobody to ask.
  if (session.hasConversation || !session.attended) return session.hasConversation;
  throw new UserError(
    `"${oneLine(reference, 60)}" seems to point at a conversation, and this session has none. Nothing was run.\nWrite the task out, or put --as-is before it.`,
  );
}

/** What the CLI has against this command. It spends nothing. */
export async function objectionTo(line: CommandLine, cli: Cli): Promise<string | undefined> {
  const [name = ''] = line.path;
  const takes = (command: string, flag: string): boolean =>
    cli.grammar.commands.some(
      (one) => one.name() === command && one.options.some(({ long }) => long === flagName(flag)),
    );
  const unknown = line.flags.find((flag) => !takes(name, flag));
  if (unknown) return `${name} has no flag ${flagName(unknown)}. \`/neuralrelay ${name} --help\` lists them.`;
  // `plan` has no dry run, and reads its task and most of its flags as `start` does.
  const path = takes(name, '--dry-run') ? name : 'start';
  const flags = [...line.flags.filter((flag) => takes(path, flag)), '--dry-run'];
  const { exitCode, text } = await capture(() => cli.run(argumentsOf({ ...line, path: [path], flags })));
  return exitCode === EXIT_USAGE ? text : undefined;
}

export async function askForDraft(line: CommandLine, folder: string, cli: Cli): Promise<SlashAnswer> {
  // Claude is not paid to write a task for a command that cannot start.
  const objection = await objectionTo({ ...line, operands: ['A draft'] }, cli);
  if (objection) throw new UserError(objection);
  dropDraft(folder);
  keep(folder, 'typed', line);
  return { text: '', exitCode: 0, forClaude: true };
}

/** `run` is given the draft only if the user typed its code. */
export async function answerDraft(
  { path, flags, operands: [typed, ...more] }: CommandLine,
  folder: string,
  run: (draft: CommandLine) => Promise<SlashAnswer>,
): Promise<SlashAnswer> {
  if (flags.length + more.length > 0)
    throw new UserError('go takes only the code of a draft, and drop nothing. To change a draft, tell Claude.');
  const draft = kept(folder, 'shown');
  if (path[0] === 'drop') dropDraft(folder);
  if (draft === undefined) throw new UserError('This session has no draft. `/neuralrelay start` asks Claude for one.');
  if (path[0] === 'drop') return { text: 'The draft is discarded.', exitCode: 0 };
  const code = codeOf(draft);
  const shown = { text: draftText(draft, code), exitCode: 0, suggestion: `/neuralrelay go ${code}` };
  if (typed === undefined) return shown;
  if (typed.toLowerCase() !== code) {
    const complaint = 'That is not the code of the draft as it stands, which may have changed. Read it again.';
    return { ...shown, text: `${complaint}\n\n${shown.text}`, exitCode: EXIT_USAGE };
  }
  const answer = await run(draft);
  // A start that was refused can be tried again.
  if (answer.exitCode !== EXIT_USAGE) dropDraft(folder);
  return answer;
}
