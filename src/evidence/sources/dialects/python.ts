import { fieldText, parts } from '../../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../../project/syntax/parse.ts';
import { ancestors, type Dialect, type TestSyntax } from './dialect.ts';

const MARK = /(?<=mark\.)(skip|skipif|xfail)\b|(?<=^@(?:unittest\.)?)(skip(If\w*|Unless\w*)?|expectedFailure)\b/g;

export const python: Dialect = {
  findTests(root) {
    const onModule = parts(root).filter((statement) => statement.text.startsWith('pytestmark'));
    return root
      .descendantsOfType('function_definition')
      .filter((definition) => fieldText(definition, 'name').startsWith('test'))
      .filter((definition) => ancestors(definition).every((node) => node.type !== 'function_definition'))
      .filter((definition) => decorators(definition).every(({ text }) => !/^@(\w+\.)?fixture/.test(text)))
      .map((definition) => toTest(definition, onModule));
  },
  isImport: (statement) => /^(future_)?import(_from)?_statement$/.test(statement.type),
};

function toTest(definition: SyntaxNode, onModule: SyntaxNode[]): TestSyntax {
  const classes = ancestors(definition).filter((node) => node.type === 'class_definition');
  const above = [...classes, definition].flatMap(decorators);
  return {
    node: definition.parent?.type === 'decorated_definition' ? definition.parent : definition,
    body: definition.childForFieldName('body'),
    cases: above.filter(({ text }) => text.includes('parametrize')),
    title: fieldText(definition, 'name'),
    suites: classes.map((node) => fieldText(node, 'name')),
    // A mark inside a table is on one case, which may be a new one.
    marks: [...onModule, ...above].flatMap(({ text }) =>
      text.includes('parametrize') ? [] : (text.match(MARK) ?? []),
    ),
  };
}

function decorators(definition: SyntaxNode): SyntaxNode[] {
  return parts(definition.parent).filter((node) => node.type === 'decorator');
}
