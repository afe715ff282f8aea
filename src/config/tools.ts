import { toolName } from '../protocol/roles.ts';
import { quote } from './problems.ts';
import { expected, oneOrMore, type Reader, valueText } from './readers.ts';
import { typoOf } from './spelling.ts';
import type { Value } from './yaml-tree.ts';

export const DEFAULT_TOOLS = ['Read', 'Edit', 'Write', 'Glob', 'Grep', 'Bash'];

// Claude Code keeps adding tools, so a name that is not here passes unless it looks like a typo of one that is.
const KNOWN_TOOLS = [...DEFAULT_TOOLS, 'MultiEdit', 'NotebookEdit', 'WebFetch', 'WebSearch', 'TodoWrite'];

/** A name, and perhaps a rule in brackets, which may hold commas, spaces and one more level of brackets. */
const ENTRY = /[^\s,;()]+(?: ?\((?:[^()]|\([^()]*\))*\))?|[()]/g;

/** A list or a comma string. */
export const tools: Reader<string[]> = (value) => {
  const pieces = oneOrMore((item) => (item.kind === 'text' ? item.text : expected(item, "a tool's name")))(value) ?? [];
  // Joined first, because YAML splits `[Bash(a, b)]` at the comma.
  const text = pieces.join(', ');
  if (/^(\*|all( tools)?)$/i.test(text)) return DEFAULT_TOOLS;
  if (/^none$/i.test(text)) return [];
  const entries: string[] = text.match(ENTRY) ?? [];
  if (entries.includes('(') || entries.includes(')')) {
    return value.reject(
      `${value.label}: a bracket is unmatched in ${quote(text)}. Expected rules like Bash(git diff:*).`,
    );
  }
  const items = new Map((value.kind === 'list' ? value.items : []).map((item) => [valueText(item), item]));
  return [...new Set(entries)].flatMap((entry) => readTool(entry, items.get(entry) ?? value) ?? []);
};

function readTool(entry: string, place: Value): string | undefined {
  const name = toolName(entry);
  if (!/^[a-z][\w.*-]*$/i.test(name) || /[\p{Cc}\p{Bidi_Control}]/u.test(entry)) {
    return place.reject(`${place.label}: expected a tool such as Read or Bash(git diff:*), got ${quote(entry)}.`);
  }
  const meant = typoOf(name, KNOWN_TOOLS) ?? name;
  if (meant.toLowerCase() === name.toLowerCase()) return meant + entry.slice(name.length).trim();
  return place.reject(`${place.label}: unknown tool ${quote(name)}. Did you mean "${meant}"?`);
}
