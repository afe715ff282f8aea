// Which of the user's files go along with a task or a note.
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { fromRoot } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { unique } from '../support/collections.ts';
import { orUndefined, succeeds, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const START = String.raw`(?:~|\.\.|[A-Za-z]:)?[/\\]`;
/** In quotes, or as a terminal writes a file that is dragged in. macOS has a narrow space in a screenshot's name. */
const PATH = new RegExp(String.raw`(["'\`])(${START}[^"'\`\n]+)\1|(?<![^\s(@])(${START}(?:\\ |\u202f|\S)+)`, 'g');

interface Given {
  /** `--attach`, from `cwd`. */
  flags?: readonly string[];
  /** The user's own words, and never an issue's. */
  text: string;
  cwd: string;
  root: string;
}

/**
 * Absolute paths. An image outside the project goes along when the text names it. Any other such file may be named for
 * another reason, as the place for a log is, so it is only listed as `unreadable`.
 */
export function filesToAttach({ flags = [], text, cwd, root }: Given): { attach: string[]; unreadable: string[] } {
  const named = pathsIn(text, cwd).filter((path) => fromRoot(root, path) === undefined);
  const attach = unique([...flags.map((path) => located(path, cwd)), ...named.filter((path) => IMAGE.test(path))]);
  if (attach.length > LIMITS.attachments)
    throw new UserError(`${attach.length} files are to be attached, and the limit is ${LIMITS.attachments}.`);
  attach.forEach(requireAttachable);
  return { attach, unreadable: named.filter((path) => !attach.includes(path)) };
}

export function unreadableText(path: string): string {
  return `Agents cannot read ${oneLine(path, 200)}, which is outside the project. If they need it, give it with --attach.`;
}

function located(written: string, cwd: string): string {
  return resolve(cwd, written.replace(/^~(?=[/\\])/, homedir()));
}

function pathsIn(text: string, cwd: string): string[] {
  const paths = [...text.matchAll(PATH)].flatMap(([, , quoted, bare = '']) => {
    const ended = bare.replace(/[.,;:!?)]+$/, '');
    return quoted ?? [ended, ended.replace(/\\(.)/g, '$1')];
  });
  // A path of another machine would make Windows connect to it.
  const local = paths.filter((path) => !/^[/\\]{2}/.test(path));
  return unique(local.map((path) => located(path, cwd))).filter((path) => orUndefined(() => statSync(path).isFile()));
}

function requireAttachable(path: string): void {
  const refuse = (why: string): never => {
    throw new UserError(`${oneLine(path, 200)} cannot be attached: ${why}`);
  };
  const found = orUndefined(() => statSync(path)) ?? refuse('there is no such file.');
  if (found.isDirectory()) refuse('it is a folder. Give each file with an --attach of its own.');
  if (!found.isFile()) refuse('it is a pipe or a device. Save its contents to a file first.');
  if (found.size === 0) refuse('it is empty.');
  if (found.size > LIMITS.attachmentBytes)
    refuse(`it is over the limit of ${LIMITS.attachmentBytes / 1024 ** 2} MB. Attach the part that matters.`);
  if (!succeeds(() => accessSync(path, constants.R_OK))) refuse('you may not read it.');
}
