// One `/neuralrelay` command, whichever way it came.
import type { Command } from 'commander';
import type { Message, SlashCommand } from '../../../plugin/hooks/messages.ts';
import { type ChainStore, chainFolder, inspectRun } from '../../chain/store.ts';
import { RELAY_VARIABLE } from '../../runners/session/channel.ts';
import { UserError } from '../../support/errors.ts';
import { EXIT_USAGE, exitCodeOf } from '../exit-codes.ts';
import { currentStore } from '../project.ts';
import { shownOutcome } from '../to-show.ts';
import { type Captured, capture } from './capture.ts';
import { argumentsOf, type CommandLine, hasFlag } from './command-line.ts';
import { follow, followedIds, isUnderWay, whileStarting } from './followed.ts';
import { answerDraft, askForDraft, needsDraft, parseWithDrafts, withoutOwnFlags } from './handover/commands.ts';
import { draftFolder } from './handover/draft.ts';
import { backgroundNote, backgroundText, dataNote, helpText, outcomeNote, shownText } from './wording.ts';

export interface Cli {
  grammar: Command;
  /** Returns the exit code. */
  run(args: string[]): Promise<number>;
}

export interface Host {
  /** Whether someone is at the prompt. If not, a command waits for its run. */
  attended: boolean;
  /** Whether it can show a background run's progress. */
  live: boolean;
}

export interface SlashAnswer extends Omit<Extract<Message, { type: 'answer' }>, 'type'> {
  /** Whether there is no answer, because Claude is to draft the task. */
  forClaude?: boolean;
}

const DRIVES_A_RUN = ['start', 'quick', 'verify', 'resume', 'plan'];
const EDITS_THE_TREE = [...DRIVES_A_RUN, 'batch', 'undo', 'commit'];
/** These would hold the prompt, delete for good, and put a secret in the conversation. */
const NEEDS_A_SHELL = ['serve', 'serve remove', 'token create'];

export async function runSlashCommand(slash: SlashCommand, cli: Cli, host: Host): Promise<SlashAnswer> {
  const typed = `${slash.name.replace(/^neuralrelay:?(neuralrelay$)?/, '')} ${slash.args}`;
  if (/^\s*(help|--help|-h)?\s*$/.test(typed)) return { text: helpText(cli.grammar), exitCode: 0 };
  try {
    const line = parseWithDrafts(cli.grammar, typed.replace(/^\s*help\s+(.+)/s, '$1 --help'));
    const run = (one: CommandLine): Promise<SlashAnswer> => runLine(one, slash, cli, host);
    if (['go', 'drop'].includes(line.path.join(' ')))
      return await answerDraft(line, await draftFolder(slash.session), run);
    if (!needsDraft(line, { ...slash, ...host })) return await run(withoutOwnFlags(line));
    return await askForDraft(withoutOwnFlags(line), await draftFolder(slash.session), cli);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { text: error.message, exitCode: EXIT_USAGE };
  }
}

async function runLine(line: CommandLine, slash: SlashCommand, cli: Cli, host: Host): Promise<SlashAnswer> {
  const command = line.path.join(' ');
  if (slash.permissionMode === 'plan' && editsTheTree(line)) {
    throw new UserError(
      `Claude Code is in plan mode, and \`${command}\` changes files. Nothing was run.\nLeave plan mode (Shift+Tab) and try again.`,
    );
  }
  if (acts(line, NEEDS_A_SHELL)) throw new UserError(`Run \`neuralrelay ${command}\` in a terminal.`);
  offerSession(line, slash.relay, host);
  const answer = await perform(line, cli, host);
  // The engine's refusals name their remedies as a shell would take them.
  const whole =
    answer.exitCode === EXIT_USAGE ? answer.text.replaceAll('`neuralrelay ', '`/neuralrelay ') : answer.text;
  if (hasFlag(line, '--json')) return { ...answer, text: whole };
  const text = shownText(whole);
  if (line.flagsInText.length === 0) return { ...answer, text };
  const warning = `Taken as part of the text: ${line.flagsInText.join(', ')}. To use a flag, put it first or put the text in quotes.`;
  return { ...answer, text: `${text}\n\n${warning}` };
}

function acts(line: CommandLine, commands: string[]): boolean {
  return commands.includes(line.path.join(' ')) && !hasFlag(line, '--dry-run', '--help', '-h');
}

function editsTheTree(line: CommandLine): boolean {
  if (line.path[0] === 'verify' && !hasFlag(line, '--review', '--fix')) return false;
  return acts(line, EDITS_THE_TREE) && !hasFlag(line, '--status', '--stop');
}

/** Lets the command's run use this session for its stages. Under `-p`, a detached run would outlive the session. */
function offerSession(line: CommandLine, relay: string | undefined, host: Host): void {
  const staysOpen = host.attended || !hasFlag(line, '--detach');
  const usesRunners = [...DRIVES_A_RUN, 'doctor'].includes(line.path.join(' '));
  if (relay && staysOpen && usesRunners) process.env[RELAY_VARIABLE] = relay;
  else delete process.env[RELAY_VARIABLE];
}

async function perform(line: CommandLine, cli: Cli, host: Host): Promise<SlashAnswer> {
  const runWith = (flags: string[]): Promise<Captured> => capture(() => cli.run(argumentsOf({ ...line, flags })));
  // Only a command that waits for its run can write these.
  const waits = line.flags.some((flag) => /^--(markdown|sarif)\b/.test(flag));
  const drives = acts(line, DRIVES_A_RUN) && !waits && (host.attended || hasFlag(line, '--detach'));
  const follows = acts(line, ['status']) && host.attended && hasFlag(line, '--follow');
  if (drives || follows) {
    // Either would hold the prompt until the run ends, so the session is left to follow it.
    const flags = drives ? [...line.flags, '--detach'] : line.flags.filter((flag) => flag !== '--follow');
    const store = await currentStore();
    return whileStarting(store, async () => {
      const printed = await runWith([...flags, '--json']);
      const answer = await leaveToSession(printed, store, host);
      return hasFlag(line, '--json') ? { ...answer, text: printed.stdout } : answer;
    });
  }

  const stopsWatched = acts(line, ['stop']) && host.attended && host.live && !hasFlag(line, '--json');
  const watched = stopsWatched ? followedIds(await currentStore()) : [];
  const lasts = acts(line, ['dashboard']) || (acts(line, ['batch']) && host.attended);
  const holdsPrompt = lasts && !hasFlag(line, '--stop', '--status', '--detach');
  const { text, stdout, exitCode } = await runWith(holdsPrompt ? [...line.flags, '--detach'] : line.flags);
  const [headline = ''] = text.split('\n');
  // The watcher shows the whole outcome of a run that it follows.
  if (exitCode === 0 && watched.some((id) => headline.includes(id))) return { text: headline, exitCode };
  const edited = editsTheTree(line) && exitCode !== EXIT_USAGE;
  const note = edited ? dataNote(`The user ran NeuralRelay's ${line.path.join(' ')}.`, text) : undefined;
  return { text: (hasFlag(line, '--json') && stdout) || text, exitCode, note };
}

async function leaveToSession(printed: Captured, store: ChainStore, host: Host): Promise<SlashAnswer> {
  const { stdout, text, exitCode } = printed;
  const { id } = JSON.parse(stdout) as { id?: string };
  // What it wrote on stderr: why it failed, or who pays.
  const said = text.replace(stdout, '').trim();
  if (id === undefined) return { text: said, exitCode };
  const after = (words: string): string => (said ? `${said}\n\n${words}` : words);
  const { run } = inspectRun(chainFolder(store, id));
  if (!isUnderWay(run))
    return { text: after(await shownOutcome(run, store)), exitCode: exitCodeOf(run), note: outcomeNote(run) };
  follow(store, id);
  return { text: after(backgroundText(run, host.live)), exitCode: 0, note: backgroundNote(run), watch: true };
}
