import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { errorCode, errorMessage, orUndefined, succeeds, UserError } from './errors.ts';
import { oneLine } from './text.ts';

interface TextOptions {
  /** For messages: "config", "task file". */
  what: string;
  limitBytes: number;
}

const LARGEST_LOOKED_INTO = 2 * 1024 * 1024;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  ENOTDIR: 'there is no such file. Check the path.',
  EISDIR: 'it is a folder. Name a file.',
  EACCES: 'permission denied. Make the file readable.',
};

/** A user's file as text with `\n` line ends, whether it was saved as UTF-8 or UTF-16, with or without a BOM. */
export function readText(file: string, options: TextOptions): string {
  let bytes: Buffer;
  try {
    bytes = readStart(file, options.limitBytes + 1);
  } catch (error) {
    const reason = REASONS[errorCode(error) ?? ''] ?? oneLine(errorMessage(error), 200);
    throw new UserError(`${oneLine(file, 300)}: cannot read the ${options.what}: ${reason}`);
  }
  return decodeText(bytes, file, options);
}

/** As `readText`, for bytes that came from `origin` by another way. */
export function decodeText(bytes: Buffer, origin: string, { what, limitBytes }: TextOptions): string {
  const subject = `${oneLine(origin, 300)}: the ${what}`;
  if (bytes.length > limitBytes) {
    throw new UserError(`${subject} is larger than the limit of ${limitBytes / 1024} KB. Shorten it.`);
  }
  const text = textFrom(bytes).replace(/\r\n?/g, '\n');
  const refuse = (mark: string, fault: string): never => {
    const line = text.slice(0, text.indexOf(mark)).split('\n').length;
    throw new UserError(`${subject} has ${fault} on line ${line}. Save it as plain text in UTF-8.`);
  };
  if (text.includes('\0')) refuse('\0', 'a NUL byte');
  if (!isWellEncoded(bytes)) refuse('\ufffd', 'a character in another encoding');
  return text;
}

/** Without its byte-order mark. */
export function textFrom(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** The text of a file that is only looked into, such as a manifest; empty where there is none to be read. */
export function textIfAny(file: string): string {
  const stats = orUndefined(() => statSync(file));
  if (!stats?.isFile() || stats.size > LARGEST_LOOKED_INTO) return '';
  return orUndefined(() => textFrom(readFileSync(file))) ?? '';
}

// A size from stat would not do: pipes and devices have none, and may never end.
function readStart(file: string, most: number): Buffer {
  const buffer = Buffer.allocUnsafe(most);
  const descriptor = openSync(file, 'r');
  try {
    let filled = 0;
    while (filled < most) {
      const read = readSync(descriptor, buffer, filled, most - filled, null);
      if (read === 0) break;
      filled += read;
    }
    return buffer.subarray(0, filled);
  } finally {
    closeSync(descriptor);
  }
}

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

function isWellEncoded(bytes: Buffer): boolean {
  return succeeds(() => new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes));
}
