import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import { isString, parts, stringValue } from '../../project/syntax/nodes.ts';
import { grammarOf, readSyntax, type SyntaxNode } from '../../project/syntax/parse.ts';
import { orUndefined } from '../../support/errors.ts';

/** One value in a config file. Each item of a list is a setting of its own. */
export interface Setting {
  keys: string[];
  value: string;
}

const QUOTED_OR_COMMENT = /("[^"]*"|'[^']*')|(?:^|\s)#.*|^;.*/g;

/** Reads JSON with comments, JavaScript, YAML, TOML, INI and ignore files alike, without running any of them. */
export async function readSettings(path: string, text: string): Promise<Setting[]> {
  const name = posix.basename(path);
  if (name.endsWith('ignore')) return meaningfulLines(text).map((value) => ({ keys: ['ignore'], value }));
  if (/\.(toml|ini|cfg)$|^\.(flake8|coveragerc|pylintrc)$/.test(name)) return fromSections(text);
  const grammar = grammarOf(name);
  if (grammar === null && !/^\s*[{/]/.test(text))
    return orUndefined(() => fromData(parseDocument(text).toJS(), [])) ?? [];
  const program = grammar === null ? `(${text}\n)` : text;
  return (await readSyntax(grammar ?? 'javascript', program, (root) => fromSyntax(root, []))) ?? [];
}

function fromSyntax(node: SyntaxNode, keys: string[]): Setting[] {
  const text = (leaf: SyntaxNode): string => (isString(leaf) ? stringValue(leaf) : leaf.text);
  const key = node.type === 'pair' ? node.childForFieldName('key') : null;
  if (key !== null)
    return parts(node)
      .slice(1)
      .flatMap((value) => fromSyntax(value, [...keys, text(key)]));
  if (isString(node) || /^(number|true|false)$/.test(node.type))
    return keys.length === 0 ? [] : [{ keys, value: text(node) }];
  const isIgnoreList = node.type === 'call_expression' && node.text.startsWith('globalIgnores(');
  return parts(node).flatMap((child) => fromSyntax(child, isIgnoreList ? ['ignores'] : keys));
}

function fromData(data: unknown, keys: string[]): Setting[] {
  if (Array.isArray(data)) return data.flatMap((item) => fromData(item, keys));
  if (typeof data !== 'object') return [{ keys, value: JSON.stringify(data).replace(/^"|"$/g, '') }];
  return Object.entries(data ?? {}).flatMap(([key, value]) => fromData(value, [...keys, key]));
}

function fromSections(text: string): Setting[] {
  const settings: Setting[] = [];
  let section: string[] = [];
  let keys: string[] = [];
  for (const line of meaningfulLines(text)) {
    const heading = /^\[+([\w.:*, "/-]+)\]+$/.exec(line)?.[1];
    const [, key, rest = line] = /^("[^"]*"|[\w.][\w.-]*)\s*=(.*)$/.exec(line) ?? [];
    if (heading !== undefined) {
      section = heading.split(/[.:]/);
      continue;
    }
    if (key !== undefined) keys = [...section, ...(key.startsWith('"') ? [key.slice(1, -1)] : key.split('.'))];
    for (const [word, double, single] of rest.matchAll(/"([^"]*)"|'([^']*)'|[^\s,[\]{}"']+/g)) {
      settings.push({
        keys,
        value: (double ?? single ?? word).replace(/^(True|False)$/, (truth) => truth.toLowerCase()),
      });
    }
  }
  return settings;
}

function meaningfulLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.replace(QUOTED_OR_COMMENT, '$1').trim())
    .filter(Boolean);
}
