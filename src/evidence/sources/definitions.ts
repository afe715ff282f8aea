import { fieldText } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import { groupBy } from '../../support/collections.ts';

const FUNCTIONS = ['function_declaration', 'function_definition', 'function_item', 'method_declaration'];
const VALUES = ['variable_declarator', 'assignment', 'var_spec', 'const_spec', 'const_item', 'static_item'];

/** The functions and values of one file that go by the name in `use`, and are in scope there. */
export type Definitions = (use: SyntaxNode) => SyntaxNode[];

export function findDefinitions(root: SyntaxNode): Definitions {
  // Asking the parser for a position is slow, and a name such as `result` is defined in every test of a file.
  const own = root
    .descendantsOfType([...FUNCTIONS, ...VALUES])
    .filter((node) => !isImported(node))
    .map((node) => ({ node, scope: spanOf(scopeOf(node)) }));
  const byName = groupBy(own, ({ node }) => fieldText(node, 'name') || fieldText(node, 'left'));
  return (use) => {
    const span = spanOf(use);
    return (byName.get(use.text) ?? []).filter(({ scope }) => contains(scope, span)).map(({ node }) => node);
  };
}

/** A function, or a name for one. It does nothing until something refers to it. */
export function isFunction(node: SyntaxNode): boolean {
  return FUNCTIONS.includes(node.type) || /function/.test(node.childForFieldName('value')?.type ?? '');
}

/** The definitions outside these nodes that they use, directly or through one another. */
export function usedBy(nodes: readonly SyntaxNode[], definitions: Definitions): SyntaxNode[] {
  const used = new Map<number, SyntaxNode>();
  const queue = [...nodes];
  for (const node of queue) {
    for (const definition of node.descendantsOfType('identifier').flatMap(definitions)) {
      if (used.has(definition.id) || nodes.some((own) => contains(own, definition))) continue;
      used.set(definition.id, definition);
      queue.push(definition);
    }
  }
  return [...used.values()];
}

type Span = Pick<SyntaxNode, 'startIndex' | 'endIndex'>;

export function spanOf({ startIndex, endIndex }: SyntaxNode): Span {
  return { startIndex, endIndex };
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

function isImported(definition: SyntaxNode): boolean {
  return /^(require|await import)\(/.test(fieldText(definition, 'value'));
}

function scopeOf(definition: SyntaxNode): SyntaxNode {
  const { parent } = definition;
  if (parent === null) return definition;
  return /block$|^(declaration_list|class_body)$/.test(parent.type) ? parent : scopeOf(parent);
}
