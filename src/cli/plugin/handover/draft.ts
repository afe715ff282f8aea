// A session's draft, between Claude's writing it and the user's agreeing to it.
import { scryptSync } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { orUndefined } from '../../../support/errors.ts';
import { currentStore } from '../../project.ts';
import type { CommandLine } from '../command-line.ts';

/** `typed` is the command that asked for a draft, if one did. `shown` is what the user may agree to. */
type Kept = 'typed' | 'shown';

export async function draftFolder(session: string): Promise<string> {
  return join((await currentStore()).root, '.neuralrelay', 'drafts', session.replace(/\W/g, ''));
}

export function writeInto(folder: string, name: string, content: string | Buffer): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(dirname(folder), '.gitignore'), '*\n');
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export function keep(folder: string, which: Kept, line: CommandLine | undefined): void {
  if (line) writeInto(folder, `${which}.json`, JSON.stringify(line));
  else rmSync(join(folder, `${which}.json`), { force: true });
}

export function kept(folder: string, which: Kept): CommandLine | undefined {
  return orUndefined(() => JSON.parse(readFileSync(join(folder, `${which}.json`), 'utf8')) as CommandLine);
}

export function dropDraft(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
}

export function attachedTo({ flags }: CommandLine): string[] {
  return flags.flatMap((flag) => /^--attach=(.*)/s.exec(flag)?.[1] ?? []);
}

/**
 * What the user types to agree. Claude can write to the draft's file, so the code stands for every byte of the draft
 * and of its attachments. It is short, so the hash is slow: nobody can search for a second draft that has it.
 */
export function codeOf(draft: CommandLine): string {
  const contents = attachedTo(draft).map((file) => orUndefined(() => readFileSync(file, 'base64')));
  return scryptSync(JSON.stringify([draft, contents]), 'draft', 3).toString('hex');
}
