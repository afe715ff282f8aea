import { isString, lineOf, parts, stringValue } from './nodes.ts';
import { readSource, type SyntaxNode } from './parse.ts';

/** A named stretch of a source file. Lines count from 1. */
export interface Definition {
  name: string;
  /** A `block` is a call with a title and a function, as a JavaScript test or suite is. */
  kind: 'function' | 'type' | 'value' | 'block';
  /** From the comment or decorator above it. */
  start: number;
  /** The line that has its name. */
  head: number;
  end: number;
  /** How many definitions it is inside of. */
  depth: number;
}

const FUNCTION = /^(function|generator_function|method|constructor)_(declaration|definition|item)$/;
const TYPE =
  /^((abstract_)?class|interface|enum|record|type_alias|struct|trait|impl|mod|type)_(declaration|definition|item|spec)$/;
const BINDING =
  /^(variable_declarator|assignment|assignment_expression|pair|public_field_definition|const_spec|var_spec|const_item|static_item)$/;
const LAMBDA = /^(arrow_function|function_expression|function|lambda|func_literal)$/;
/** Nodes that add a keyword or a decorator, and belong to the definition inside them. */
const WRAPPER =
  /^(export_statement|decorated_definition|(lexical|variable|type|const|var)_declaration|expression_statement)$/;
const LEAD = /comment|^attribute_item$|^decorator$/;

/** Outer ones first, in the order of the file. Empty for a language that has no grammar here. */
export async function definitionsIn(path: string, text: string): Promise<Definition[]> {
  return (await readSource(path, text, (root) => collect(root, 0))) ?? [];
}

function collect(node: SyntaxNode, depth: number): Definition[] {
  return node.namedChildren.flatMap((child) => {
    // Nothing on one line needs finding inside another definition, and most nodes are on one line.
    if (depth > 0 && child.startPosition.row === child.endPosition.row && !FUNCTION.test(child.type)) return [];
    const named = identify(child, depth);
    if (named === undefined) return collect(child, depth);
    return [{ ...named, ...extent(child), depth }, ...collect(child, depth + 1)];
  });
}

function identify(node: SyntaxNode, depth: number): Pick<Definition, 'name' | 'kind'> | undefined {
  const field = (...names: string[]): SyntaxNode | undefined =>
    names.flatMap((name) => node.childForFieldName(name) ?? [])[0];
  if (node.type === 'call_expression') {
    const [title, ...rest] = parts(field('arguments'));
    const isBlock = title !== undefined && isString(title) && rest.some((argument) => LAMBDA.test(argument.type));
    return isBlock ? { name: stringValue(title), kind: 'block' } : undefined;
  }
  if (FUNCTION.test(node.type) || TYPE.test(node.type)) {
    const name = (node.type === 'impl_item' ? field('type') : field('name'))?.text;
    return name === undefined ? undefined : { name, kind: FUNCTION.test(node.type) ? 'function' : 'type' };
  }
  if (!BINDING.test(node.type)) return undefined;
  const name = /[\w$]+$/.exec(field('name', 'left', 'key')?.text ?? '')?.[0];
  if (name === undefined) return undefined;
  if (LAMBDA.test(field('value', 'right')?.type ?? '')) return { name, kind: 'function' };
  return depth === 0 ? { name, kind: 'value' } : undefined;
}

function extent(node: SyntaxNode): Pick<Definition, 'start' | 'head' | 'end'> {
  let first = node;
  const wraps = (outer: SyntaxNode): boolean =>
    WRAPPER.test(outer.type) && (parts(outer).length === 1 || outer.type === 'decorated_definition');
  while (first.parent && wraps(first.parent)) first = first.parent;
  for (let above = first.previousNamedSibling; above && leadsInto(above, first); above = above.previousNamedSibling)
    first = above;
  const head = node.childForFieldName('name') ?? node;
  return { start: lineOf(first), head: lineOf(head), end: node.endPosition.row + 1 };
}

function leadsInto(above: SyntaxNode, below: SyntaxNode): boolean {
  const ownsItsLine =
    above.previousNamedSibling?.endPosition.row !== above.startPosition.row ||
    LEAD.test(above.previousNamedSibling.type);
  return LEAD.test(above.type) && ownsItsLine && above.endPosition.row >= below.startPosition.row - 1;
}
