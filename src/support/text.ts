import { stripVTControlCharacters } from 'node:util';

// Control characters but tab and newline, and the marks that reorder the text around them.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from an agent, a test or a file, made safe for a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, '');
}

/** Printable, on one line, and at most `limit` characters long. */
export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  return clip(printable(text).replace(/\s+/g, ' ').trim(), limit);
}

/** As `oneLine`, for a text that may quote data, such as a criterion: only its line breaks go, and not its spacing. */
export function unbroken(text: string): string {
  const lines = printable(text.replaceAll('\r', '\n')).split(/[\n\u2028\u2029]/);
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

export function clip(text: string, limit: number): string {
  // The cut must not leave half of a surrogate pair.
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** "1 file", "2 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** "a, b and 3 more". */
export function listSome(items: readonly string[], limit: number): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** "45s", "6m 05s", "2h 10m". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const pair = (big: number, bigUnit: string, small: number, smallUnit: string): string =>
    small === 0 ? `${big}${bigUnit}` : `${big}${bigUnit} ${String(small).padStart(2, '0')}${smallUnit}`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return pair(Math.floor(seconds / 60), 'm', seconds % 60, 's');
  return pair(Math.floor(seconds / 3600), 'h', Math.floor((seconds % 3600) / 60), 'm');
}

/** One of our commands, as it is typed where the user is: in a shell, or in Claude Code. */
export function hint(command: string): string {
  return `${process.env.NEURALRELAY_HOST === 'claude-code' ? '/' : ''}neuralrelay ${command}`;
}

/** Markdown, with a fence that nothing in the text can close. */
export function codeBlock(text: string, language: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The source of a regular expression that matches just this text. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Whether it is YYYY-MM-DD, and on the calendar. JavaScript would take 30 February for a day in March. */
export function isRealDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** "1.2 KB", "34.5 MB", "6.0 GB". */
export function sizeText(bytes: number): string {
  if (bytes < 999_950) return `${(bytes / 1e3).toFixed(1)} KB`;
  return bytes < 999_950_000 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
