// Claude's side of a hand-over. It writes a draft in its reply, which needs no tool and no permission, and starts nothing.
import { filesToAttach } from '../../../config/attachments.ts';
import { findProjectRoot } from '../../../config/project-root.ts';
import { UserError } from '../../../support/errors.ts';
import { printable } from '../../../support/text.ts';
import { type CommandLine, flagName, parseCommandLine } from '../command-line.ts';
import type { Cli } from '../slash-command.ts';
import { objectionTo, TAKES_A_TASK } from './commands.ts';
import { attachedTo, codeOf, draftFolder, keep, kept, writeInto } from './draft.ts';
import { IMAGE_LABEL } from './leaning.ts';
import { pastedImages } from './transcript.ts';
import { CLAUDES_FLAGS, draftText, LONGEST_DRAFT } from './wording.ts';

export interface Stop {
  session_id: string;
  transcript_path: string;
  last_assistant_message: string;
  stop_hook_active: boolean;
}

const BLOCK = /^(`{3,})neuralrelay +(\S.*)\n([^]*)\n\1 *$/m;

/** The command that a reply proposes. What the user typed outranks it. */
export function draftIn(reply: string, typed: CommandLine | undefined, grammar: Cli['grammar']): CommandLine {
  // Nothing that a terminal would hide is kept, so the task is what the user reads.
  const visible = printable(reply).replace(/[\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu, '');
  const last = [...visible.matchAll(/^`{3,}neuralrelay\b/gm)].at(-1);
  const [, , header = '', task = ''] = BLOCK.exec(visible.slice(last?.index)) ?? [];
  if (task.trim() === '')
    throw new UserError('The block needs `start` on its first line, a task, and a closing fence like its opening one.');
  const { path, flags, operands } = parseCommandLine(grammar, header);
  const own = typed?.flags ?? [];
  const isOutranked = (flag: string): boolean =>
    own.some((one) => one === flag || (flagName(one) === flagName(flag) && flagName(flag) !== '--attach'));
  const added = flags.filter((flag) => !isOutranked(flag));
  const isAllowed = added.every((flag) => CLAUDES_FLAGS.includes(flagName(flag)));
  if (!TAKES_A_TASK.includes(path.join(' ')) || operands.length > 0 || !isAllowed) {
    throw new UserError(
      `Its first line may hold only one of ${TAKES_A_TASK.join(', ')}, and ${CLAUDES_FLAGS.join(', ')}. The user types any other flag.`,
    );
  }
  return { path: typed?.path ?? path, flags: [...own, ...added], operands: [task.trim()], flagsInText: [] };
}

/** The output of the Stop hook, for a reply that has a draft. */
export async function showDraft(stop: Stop, cli: Cli): Promise<object> {
  const folder = await draftFolder(stop.session_id);
  keep(folder, 'shown', undefined);
  try {
    const written = draftIn(stop.last_assistant_message, kept(folder, 'typed'), cli.grammar);
    const draft = withEveryFile(written, savedImages(written, stop.transcript_path, folder));
    const objection = await objectionTo(draft, cli);
    if (objection) throw new UserError(objection);
    const text = draftText(draft, codeOf(draft));
    if (text.length > LONGEST_DRAFT) throw new UserError('It is too long to be shown whole. Make it shorter.');
    keep(folder, 'shown', draft);
    return { systemMessage: text };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const complaint = `NeuralRelay cannot use this draft, and nothing has started. ${error.message}`;
    // Claude gets one more try.
    return stop.stop_hook_active ? { systemMessage: complaint } : { decision: 'block', reason: complaint };
  }
}

/** A run also takes the images whose paths its task names. The user is to see those among the flags too. */
function withEveryFile(line: CommandLine, images: string[]): CommandLine {
  const [cwd, flags] = [process.cwd(), [...attachedTo(line), ...images]];
  const given = { flags, text: line.operands.join(' '), cwd, root: findProjectRoot(cwd) };
  const others = line.flags.filter((flag) => flagName(flag) !== '--attach');
  return { ...line, flags: [...others, ...filesToAttach(given).attach.map((file) => `--attach=${file}`)] };
}

function savedImages({ operands }: CommandLine, transcript: string, folder: string): string[] {
  const numbers = new Set([...operands.join(' ').matchAll(IMAGE_LABEL)].map((label) => Number(label[1])));
  const images = numbers.size > 0 ? pastedImages(transcript) : undefined;
  return [...numbers].map((number) => {
    const image = images?.get(number);
    if (!image) throw new UserError(`[Image #${number}] is not in this session's record. Describe it in words.`);
    return writeInto(folder, `image-${number}.${image.extension}`, image.bytes);
  });
}
