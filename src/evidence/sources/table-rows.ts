// The rows of a test's table, and which of its results each one gives.
import { ancestors, fieldText, isString, parts, stringValue } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import { nameParts, type TestResult } from '../../protocol/evidence.ts';
import { literally } from '../../support/text.ts';
import { type Definitions, usedBy } from './definitions.ts';
import type { TestSyntax } from './dialects.ts';

export interface Row {
  node: SyntaxNode;
  /** By its name alone, so several rows may fit one result. */
  fits: (result: TestResult) => boolean;
}

const SCALAR = /^(number|integer|float|true|false|none|null|unary_(expression|operator))$/;
const spelled = (node: SyntaxNode): string => (isString(node) ? stringValue(node) : node.text);
const isScalar = (node: SyntaxNode): boolean => isString(node) || SCALAR.test(node.type);

export function tableRowsOf(test: TestSyntax, definitions: Definitions): Row[] {
  if (test.node.type === 'call_expression') return javascriptRows(test, definitions);
  if (test.node.type === 'function_declaration') return goRows(test, definitions);
  return test.node.type === 'decorated_definition' ? pytestRows(test, definitions) : [];
}

/** The items of a list that is written here, or under this name. */
function itemsOf(list: SyntaxNode | null | undefined, definitions: Definitions): SyntaxNode[] {
  if (!list) return [];
  if (/^(array|list|tuple)$/.test(list.type)) return parts(list);
  if (list.type !== 'identifier')
    return /^(arguments|(as|satisfies)_expression)$/.test(list.type) ? itemsOf(parts(list)[0], definitions) : [];
  const [only, ...others] = definitions(list);
  const value = only?.childForFieldName('value') ?? only?.childForFieldName('right');
  return others.length === 0 ? itemsOf(value, () => []) : [];
}

/** What fills the gaps of the title must be among the row's values. */
function javascriptRows({ node, cases, pattern }: TestSyntax, definitions: Definitions): Row[] {
  if (pattern === undefined) return [];
  const looped = ancestors(node)
    .map((around) => around.childForFieldName('function'))
    .filter((callee) => callee && fieldText(callee, 'property') === 'forEach')
    .map((callee) => callee?.childForFieldName('object'));
  return [...cases, ...looped]
    .flatMap((table) => itemsOf(table, definitions))
    .map((row) => {
      const cells = [row, ...parts(row).map((cell) => cell.childForFieldName('value') ?? cell)];
      const value = `['"]?(?:${cells.filter(isScalar).map(spelled).map(literally).join('|') || '(?!)'})['"]?`;
      const fixed = pattern.source.replace('(?:)', '') || '.*';
      const title = new RegExp(`^${fixed.split(/(?<!\\)\.\*/).join(value)}$`, 's');
      return { node: row, fits: (result) => title.test(result.title) };
    });
}

/** pytest joins the values with hyphens, and numbers those that it cannot spell. */
function pytestRows({ cases }: TestSyntax, definitions: Definitions): Row[] {
  const [, table, ...options] = parts(parts(cases[0])[0]?.childForFieldName('arguments'));
  if (cases.length !== 1 || options.length > 0) return [];
  return itemsOf(table, definitions).map((row, index) => {
    const isParam = /^(pytest\.)?param$/.test(fieldText(row, 'function'));
    const written = /^(tuple|list)$/.test(row.type) ? parts(row) : [row];
    const given = isParam ? parts(row.childForFieldName('arguments')) : written;
    const id = given.find((cell) => fieldText(cell, 'name') === 'id')?.childForFieldName('value');
    const cells = id ? [id] : given.filter(({ type }) => type !== 'keyword_argument');
    const words = cells.map((cell) => (isScalar(cell) ? literally(spelled(cell)) : `\\w*\\D${index}`));
    const name = new RegExp(`^[^[]*\\[${words.join('-')}\\]$`, 's');
    return { node: row, fits: (result) => name.test(result.title) };
  });
}

/** A subtest is named by a string of its row. One that is written out counts as a row. */
function goRows({ node, title }: TestSyntax, definitions: Definitions): Row[] {
  const values = usedBy([node], definitions).filter(({ type }) => type === 'var_spec');
  const rows = [node, ...values]
    .flatMap((holder) => holder.descendantsOfType('composite_literal'))
    .filter(
      (table) => /^(\[|map\[)/.test(table.text) && !ancestors(table).some(({ type }) => type.endsWith('_literal')),
    )
    .flatMap((table) => parts(table.childForFieldName('body')))
    .map((row) => ({ row, names: row.descendantsOfType(['interpreted_string_literal', 'raw_string_literal']) }));
  const written = node
    .descendantsOfType('expression_statement')
    .filter((row) => /^\w+\.Run\("/.test(row.text) && !ancestors(row).some(({ type }) => /^(for_|func_lit)/.test(type)))
    .map((row) => ({ row, names: parts(parts(row)[0]?.childForFieldName('arguments')).slice(0, 1) }));
  return [...rows, ...written].map(({ row, names }) => {
    const paths = names.map((name) => `${title}/${spelled(name).replaceAll(' ', '_')}/`);
    return { node: row, fits: ({ name }) => paths.some((path) => `${nameParts(name).join('/')}/`.startsWith(path)) };
  });
}
