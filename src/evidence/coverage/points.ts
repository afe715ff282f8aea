// Where in a source file to look, to know that a line of it ran.
import { ancestors, isString, parts } from '../../project/syntax/nodes.ts';
import { grammarOf, readSyntax, type SyntaxNode } from '../../project/syntax/parse.ts';
import type { Point } from './reach.ts';

const STATEMENT =
  /_statement$|^(\w*(lexical|variable|class|enum|var|const|let)_declaration|class_definition|elif_clause|(const|static)_item)$/;
const FUNCTION =
  /^((generator_)?function(_declaration|_definition|_expression|_item)?|(method|constructor)_(declaration|definition)|arrow_function|lambda(_expression)?|func_literal|closure_expression)$/;
const BLOCK = /block$|^(statement_list|constructor_body)$/;
/** Its own words have run only where the first statement in it has. */
const BRANCH = /^((else|catch|except|finally|case)_clause|switch_(case|default)|\w+_case|decorated_definition)$/;
const NO_CODE =
  /comment$|^(\w*import_\w+|(use|package|interface|type_alias|type|ambient)_declaration|\w*_signature|type_(annotation|alias_statement)|(empty|pass|global|nonlocal)_statement)$/;
const LAYOUT = /^([()[\]{};,:]|else|\s*)$/;

export interface Wanted {
  lines: readonly number[];
  /** A line of each function of which it is enough to know that it was called; or all functions. */
  calls: readonly number[] | 'all';
}

/** Null for a file that cannot be parsed. A line with nothing to run, such as a type, comment or import, has no point. */
export async function pointsIn(path: string, text: string, wanted: Wanted): Promise<Point[] | null> {
  const grammar = grammarOf(path);
  return grammar && readSyntax(grammar, text.replace(/^\uFEFF/, ''), (root) => findPoints(path, root, wanted));
}

function findPoints(path: string, root: SyntaxNode, { lines, calls }: Wanted): Point[] {
  const found = new Map<number, Point>();
  const add = (node: SyntaxNode | undefined, own: readonly number[]): void => {
    if (node === undefined) return;
    const point = found.get(node.id) ?? pointAt(path, node);
    found.set(node.id, { ...point, lines: [...new Set([...point.lines, ...own])] });
  };

  function visit(node: SyntaxNode, outer: SyntaxNode | undefined, within: Wanted): void {
    const isInside = (line: number): boolean => node.startPosition.row < line && line <= node.endPosition.row + 1;
    const here = { lines: within.lines.filter(isInside), calls: calls === 'all' ? calls : calls.filter(isInside) };
    if (here.lines.length + here.calls.length === 0 || hasNoCode(node)) return;
    const isFunction = node.isNamed && FUNCTION.test(node.type);
    const owner = isFunction || BRANCH.test(node.type) ? firstPointIn(node) : isPoint(node) ? node : outer;
    if (isFunction && here.calls.length > 0) add(owner, []);
    const isToken = node.childCount === 0 || node.type === 'string_content';
    if (isToken && here.lines.length > 0 && !LAYOUT.test(node.text)) add(owner, here.lines);
    for (const child of node.children) visit(child, owner, here);
  }

  visit(root, undefined, { lines, calls });
  return [...found.values()].toSorted((a, b) => a.line - b.line || a.column - b.column);
}

function pointAt(path: string, node: SyntaxNode): Point {
  const { row, column } = node.startPosition;
  const nested = parts(node).find(({ type }) => BLOCK.test(type));
  const lastLine = Math.max(row + 1, nested ? nested.startPosition.row : node.endPosition.row + 1);
  const inFunction = ancestors(node).some(({ type }) => FUNCTION.test(type));
  return { path, line: row + 1, column, lastLine, lines: [], inFunction };
}

function isPoint(node: SyntaxNode): boolean {
  const { parent, type, isNamed } = node;
  if (parent === null || !isNamed || BLOCK.test(type) || FUNCTION.test(type)) return false;
  // The body of `x => x + 1`, and the value that ends a block in Rust.
  const isBody = FUNCTION.test(parent.type) && parent.childForFieldName('body')?.id === node.id;
  return (
    isBody || STATEMENT.test(type) || (parent.type === 'block' && /expression|literal|identifier|macro/.test(type))
  );
}

function firstPointIn(node: SyntaxNode): SyntaxNode | undefined {
  for (const child of parts(node).filter((one) => !hasNoCode(one) && !/parameters|decorator$/.test(one.type))) {
    // A function that is only declared there has not run.
    const isDeclared = FUNCTION.test(child.type) && BLOCK.test(node.type);
    const first = isPoint(child) ? child : isDeclared ? undefined : firstPointIn(child);
    if (first !== undefined) return first;
  }
  return undefined;
}

function hasNoCode(node: SyntaxNode): boolean {
  const { type } = node;
  if (type === 'export_statement') {
    const exported = node.childForFieldName('declaration') ?? node.childForFieldName('value');
    return exported === null || hasNoCode(exported);
  }
  if (type === 'if_statement') return /^(\w+\.)?TYPE_CHECKING$/.test(node.childForFieldName('condition')?.text ?? '');
  if (type !== 'expression_statement') return NO_CODE.test(type);
  // A docstring, `...`, or a name that is only given a type.
  const [only] = parts(node);
  const isAnnotation = only?.type === 'assignment' && only.childForFieldName('right') === null;
  return only !== undefined && (isString(only) || only.type === 'ellipsis' || isAnnotation);
}
