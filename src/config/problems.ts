import { fromRoot } from '../project/paths.ts';
import { UserError } from '../support/errors.ts';
import { clip, oneLine } from '../support/text.ts';

/** A place in a user's file. */
export interface FilePlace {
  line: number;
  /** Records a problem here. It returns undefined, so that a reader can give up with `return place.reject(...)`. */
  reject(message: string): undefined;
}

const MOST_SHOWN = 30;

/** Gathers what is wrong across files, so that the user hears all of it at once. */
export class Problems {
  readonly #found: { file: string; line: number; column: number; text: string }[] = [];

  constructor(private readonly cwd: string) {}

  at(file: string, line: number, column: number): FilePlace {
    const reject = (message: string): undefined =>
      void this.#found.push({ file, line, column, text: `${this.nameOf(file)}:${line}:${column}: ${message}` });
    return { line, reject };
  }

  /** The result of `action`; or undefined, with the `UserError` that it threw kept as a problem. */
  attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#found.push({ file: '', line: 0, column: 0, text: error.message });
      return undefined;
    }
  }

  /** A file's name in a form that works from the user's shell. */
  nameOf(file: string): string {
    return fromRoot(this.cwd, file) ?? file;
  }

  throwIfAny(): void {
    const files = [...new Set(this.#found.map(({ file }) => file))];
    const sorted = this.#found.toSorted(
      (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
    );
    const lines = [...new Set(sorted.map(({ text }) => text))];
    if (lines.length === 0) return;
    const shown = lines.slice(0, MOST_SHOWN).map((line) => oneLine(line));
    if (lines.length > MOST_SHOWN) shown.push(`... and ${lines.length - MOST_SHOWN} more.`);
    throw new UserError(shown.join('\n'));
  }
}

/** For a problem that has no place in a file, such as a flag's. */
export function refuse(message: string): never {
  throw new UserError(oneLine(message));
}

/** A user's text inside a message, with what cannot be seen spelled out. */
export function quote(text: string): string {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${clip(text, 80).replace(/[\p{Cc}\p{Cf}]/gu, spell)}"`;
}
