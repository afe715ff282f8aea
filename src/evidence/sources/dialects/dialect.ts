import type { SyntaxNode } from '../../../project/syntax/parse.ts';

/** A test as it is written. One of these may give many results, where it has parameters or subtests. */
export interface TestSyntax {
  /** All of it, with its decorators. */
  node: SyntaxNode;
  body: SyntaxNode | null;
  /** Its cases, where they are written outside the body. */
  cases: SyntaxNode[];
  title: string;
  /** Where the title is made at run time: what it can turn into. */
  pattern?: RegExp;
  suites: string[];
  /** What stands on it, or on its suites or file, that can keep it from running or failing. */
  marks: string[];
}

/** How one language writes tests. */
export interface Dialect {
  findTests(root: SyntaxNode): TestSyntax[];
  isImport(statement: SyntaxNode): boolean;
}

/** The nodes around this one, outermost first. */
export function ancestors(node: SyntaxNode): SyntaxNode[] {
  const { parent } = node;
  return parent === null ? [] : [...ancestors(parent), parent];
}
