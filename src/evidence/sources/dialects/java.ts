import { fieldText, parts } from '../../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../../project/syntax/parse.ts';
import { ancestors, type Dialect, type TestSyntax } from './dialect.ts';

export const java: Dialect = {
  findTests: (root) =>
    root
      .descendantsOfType('method_declaration')
      .filter((method) => annotations(method).some(({ text }) => /^@[\w.]*Test\b/.test(text)))
      .map(toTest),
  isImport: (statement) => statement.type === 'import_declaration' || statement.type === 'package_declaration',
};

function toTest(node: SyntaxNode): TestSyntax {
  const classes = ancestors(node).filter(({ type }) => type === 'class_declaration');
  return {
    node,
    body: node.childForFieldName('body'),
    cases: annotations(node).filter(({ text }) => /^@\w+Source/.test(text)),
    title: fieldText(node, 'name'),
    suites: classes.map((declaration) => fieldText(declaration, 'name')),
    marks: [...classes, node]
      .flatMap(annotations)
      .flatMap(({ text }) => /^@(?:Disabled|Enabled|Ignore)\w*/.exec(text) ?? []),
  };
}

function annotations(declaration: SyntaxNode): SyntaxNode[] {
  return parts(parts(declaration).find(({ type }) => type === 'modifiers'));
}
