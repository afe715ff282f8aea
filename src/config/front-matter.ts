import { LIMITS } from '../protocol/limits.ts';
import { effort, model } from './model.ts';
import { type Problems, quote } from './problems.ts';
import { type FieldValues, type Mention, mention, oneOrMore, type Reader, readFields, wholeNumber } from './readers.ts';
import { typoOf } from './spelling.ts';
import { tools } from './tools.ts';
import { parseYaml } from './yaml-tree.ts';

const skills: Reader<Mention[]> = (value) =>
  oneOrMore(mention)(value)?.flatMap((item) => (item.text.match(/[^,\s]+/g) ?? []).map((text) => ({ ...item, text })));

const KEYS = {
  model,
  tools,
  disallowedTools: tools,
  maxTurns: wholeNumber(1, LIMITS.turns),
  skills,
  effort,
  handoff: mention,
};

export type FrontMatter = FieldValues<typeof KEYS>;

/** What a stage or a Claude Code command calls these. */
const OTHER_NAMES: Record<string, string> = { model_preference: 'model', 'allowed-tools': 'tools' };

export function readFrontMatter(yaml: string, file: string, problems: Problems): FrontMatter {
  const tree = parseYaml(withoutDescription(yaml), file, problems);
  return tree === undefined ? {} : readFields({ ...tree, label: 'the front matter' }, KEYS, unknownKey);
}

/** Claude Code has more keys, and adds to them. Only one that was meant to change a run is refused. */
function unknownKey(key: string): string | undefined {
  const complaint = `unknown key ${quote(key)} in the front matter.`;
  if (typoOf(key, ['approval']) !== undefined) return `${complaint} It belongs in a stage of the pipeline.`;
  const meant = OTHER_NAMES[typoOf(key, Object.keys(OTHER_NAMES)) ?? ''] ?? typoOf(key, Object.keys(KEYS));
  return meant === undefined ? undefined : `${complaint} Did you mean "${meant}"?`;
}

/** Claude Code writes descriptions that are not YAML: bare colons, and examples on lines of their own. */
function withoutDescription(yaml: string): string {
  let isDescription = false;
  const lines = yaml.split('\n').map((line) => {
    const key = /^\s*["']?([\w-]+)["']?\s*:/.exec(line)?.[1];
    // A description in block form (| or >) is YAML, whatever it holds.
    if (/^description:(?!\s*[|>])/.test(line)) isDescription = true;
    else if (key !== undefined && (key in KEYS || unknownKey(key) !== undefined)) isDescription = false;
    return isDescription ? '' : line;
  });
  return lines.join('\n');
}
