// People type a task as a sentence, and YAML reads "fix: it", "issue #12" and "[ui] wrap" as other things.
// This puts such tasks between quotes before YAML sees them. Every line keeps its number.
import { typoOf } from '../config/spelling.ts';

/** What comes before a task's text: the dash of a list, the key `task:`, or both. */
const LEAD = /^( *)(- +(?:task: +)?|task: +)(\S.*)$/;
const BLOCK_START = /:\s+[|>][-+\d]*\s*(#.*)?$|^ *- +[|>][-+\d]*\s*(#.*)?$/;
/** Written as YAML on purpose: in quotes, in braces, a block of text, an anchor or its alias, or a comment. */
const DELIBERATE = [
  /^("([^"\\]|\\.)*("\s*(#.*)?)?|'([^']|'')*('\s*(#.*)?)?|[“”„‘’‚].*[“”‘’])$/,
  /^\{\s*(["']?[\w<-]+["']?\s*:.*)?$/,
  /^([|>][-+\d]*|\*[\w-]+)\s*(#.*)?$/,
  /^(&[\w-]+(\s|$)|<<:|#(\s|$))/,
];
const COMMENT = /\s+#(\s.*)?$/;

export interface Retyped {
  yaml: string;
  /** Comments that stand so close to a task that they may have been meant as part of it. */
  doubtful: { line: number; comment: string }[];
}

/** `keys` are those that an entry may have. */
export function quoteTasks(text: string, keys: readonly string[]): Retyped {
  const lines = text.split('\n').map((line) => line.replace(/^[- \u00a0]+/, (lead) => lead.replaceAll('\u00a0', ' ')));
  const doubtful: Retyped['doubtful'] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    lines[at] = line.replace(/^([ -]*issue: +)#(?=\d)/, '$1');
    const [, indent = '', lead = '', first = ''] = LEAD.exec(line) ?? [];
    const underKey = lead.includes('task:');
    const isText = first !== '' && (underKey || !startsWithKey(first, keys));
    if (!isText && !BLOCK_START.test(line)) continue;

    // The lines of a value are those indented further than its key, or than its dash where it has no key.
    const more = deeperLines(lines, at, isText && !underKey ? indent.length : line.search(/[^ -]/));
    const isProse = isText && !DELIBERATE.some((pattern) => pattern.test(first.trimEnd()));
    // A sentence with options beneath it lacks its "task:", and is left to be refused.
    if (isProse && (underKey || !more.some((next) => startsWithKey(next.trim(), keys)))) {
      const comment = /\S (# .*)$/.exec(first)?.[1];
      if (comment) doubtful.push({ line: at + 1, comment });
      lines.splice(at, more.length + 1, indent + lead + JSON.stringify(fold([first, ...more])), ...more.map(() => ''));
    }
    at += more.length;
  }
  return { yaml: lines.join('\n'), doubtful };
}

/** A misspelt key counts too, so that it is refused and does not become a task. */
function startsWithKey(text: string, keys: readonly string[]): boolean {
  const word = /^["']?([a-z][a-z_-]*)["']? *:(\s|$)/.exec(text)?.[1];
  return word !== undefined && (keys.includes(word) || (word.length > 3 && typoOf(word, keys) !== undefined));
}

function deeperLines(lines: readonly string[], at: number, indent: number): string[] {
  let end = at + 1;
  while (end < lines.length && !isShallow(lines[end] ?? '', indent)) end++;
  return lines.slice(at + 1, end);
}

function isShallow(line: string, indent: number): boolean {
  return line.trim() !== '' && line.search(/[^ ]/) <= indent;
}

/** As YAML folds the lines of a text, but a list within it keeps its lines. */
function fold(lines: readonly string[]): string {
  return lines
    .filter((line) => !/^\s*#(\s|$)/.test(line))
    .map((line) => line.replace(COMMENT, '').trim())
    .join('\n')
    .replace(/\n(\n*)(?=([-*] |\d+\. )?)/g, (_, blank: string, bullet?: string) => blank || (bullet ? '\n' : ' '))
    .trim();
}
