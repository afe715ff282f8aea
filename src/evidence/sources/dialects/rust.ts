import { fieldText } from '../../../project/syntax/nodes.ts';
import { readSyntax, type SyntaxNode } from '../../../project/syntax/parse.ts';
import { ancestors, type Dialect, type TestSyntax } from './dialect.ts';

const TEST = /^#\[(\w+::)*(test|rstest|test_case)\b/;
const FOR_TESTS = /^#\[cfg\((all\()?test\b/;

export const rust: Dialect = {
  findTests: (root) => root.descendantsOfType('function_item').filter(isTest).map(toTest),
  isImport: (statement) => statement.type === 'use_declaration',
};

function isTest(item: SyntaxNode): boolean {
  return attributes(item).some(({ text }) => TEST.test(text));
}

function toTest(node: SyntaxNode): TestSyntax {
  const modules = ancestors(node).filter(({ type }) => type === 'mod_item');
  return {
    node,
    body: node.childForFieldName('body'),
    cases: attributes(node).filter(({ text }) => /case\b|should_panic/.test(text)),
    title: fieldText(node, 'name'),
    suites: modules.map((module) => fieldText(module, 'name')),
    marks: attributes(node).flatMap(({ text }) => /\bignore\b|(?<=^#\[)cfg\b/.exec(text) ?? []),
  };
}

function attributes(item: SyntaxNode): SyntaxNode[] {
  const previous = item.previousNamedSibling;
  if (previous?.type.includes('comment')) return attributes(previous);
  return previous?.type === 'attribute_item' ? [...attributes(previous), previous] : [];
}

/** A Rust file holds both: its source, and the modules and functions that exist only for its tests. */
export async function splitInlineTests(text: string): Promise<{ source: string; tests: string }> {
  const ranges = await readSyntax('rust', text, (root) =>
    root.namedChildren
      .filter((item) => item.type.endsWith('_item') && item.type !== 'attribute_item')
      .filter((item) => isTest(item) || attributes(item).some((attribute) => FOR_TESTS.test(attribute.text)))
      .map((item) => ({ start: (attributes(item)[0] ?? item).startIndex, end: item.endIndex })),
  );
  let source = '';
  let tests = '';
  let from = 0;
  for (const { start, end } of ranges ?? []) {
    source += text.slice(from, start);
    tests += `${text.slice(start, end)}\n`;
    from = end;
  }
  return { source: `${(source + text.slice(from)).trimEnd()}\n`, tests };
}
