import type { SyntaxNode } from './parse.ts';

const STRING = /^(string|template_string|interpreted_string_literal|raw_string_literal|string_literal)$/;
const LAYOUT = new Set([',', ';', '\n']);

/** What holds statements. */
export const BLOCKS =
  'program module source_file block statement_block statement_list declaration_list class_body'.split(' ');

export function isString(node: SyntaxNode): boolean {
  return STRING.test(node.type);
}

/** The text between a string's quotes, with escaped quotes and backslashes undone. */
export function stringValue(node: SyntaxNode): string {
  return node.text.replace(/^[a-z]*("""|'''|["'`])(.*)\1$/is, '$2').replace(/\\(["'`\\])/g, '$1');
}

/** The named children, less comments. */
export function parts(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return (node?.namedChildren ?? []).filter((child) => !child.type.includes('comment'));
}

export function fieldText(node: SyntaxNode, field: string): string {
  return node.childForFieldName(field)?.text ?? '';
}

export function nameOf(node: SyntaxNode): string {
  return fieldText(node, 'name');
}

export function lineOf(node: SyntaxNode): number {
  return node.startPosition.row + 1;
}

export function firstLineOf(node: SyntaxNode): string {
  return node.text.split(/\r?\n/, 1)[0] ?? '';
}

/** What a call, a `new` or a macro names, as it is written, less spacing and `?.`. Empty for any other node. */
export function calleeOf(call: SyntaxNode): string {
  const fields = call.type === 'method_invocation' ? ['object', 'name'] : ['function', 'constructor', 'macro'];
  const texts = fields.flatMap((field) => fieldText(call, field) || []);
  return texts.join('.').replace(/\s+|\?(?=\.)/g, '');
}

/** The code as one line that a formatter cannot change: no comments, spacing, separators or style of quotes. */
export function canonical(node: SyntaxNode): string {
  if (node.type.includes('comment') || LAYOUT.has(node.type)) return '';
  if (isString(node)) return `${/^[a-z]*/i.exec(node.text)?.[0]}"${stringValue(node)}"`;
  if (node.childCount === 0) return node.text;
  // `x => x` and `(x) => x` are one function.
  const children = node.type === 'formal_parameters' ? node.namedChildren : node.children;
  const text = children.map(canonical).filter(Boolean).join(' ');
  // Python has no braces, so its indentation must leave a mark.
  return node.type === 'block' ? `{ ${text} }` : text;
}

/** The nodes around this one, outermost first: all, or those of one type. */
export function ancestors(node: SyntaxNode, type?: string): SyntaxNode[] {
  const around: SyntaxNode[] = [];
  for (let one = node.parent; one; one = one.parent) if (type === undefined || one.type === type) around.unshift(one);
  return around;
}
