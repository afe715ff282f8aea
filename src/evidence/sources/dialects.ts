import { ancestors, nameOf, parts } from '../../project/syntax/nodes.ts';
import { type Grammar, readSyntax, type SyntaxNode } from '../../project/syntax/parse.ts';
import { javascript } from './javascript-dialect.ts';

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

/** A test that is a function with a name, in these classes or modules. */
function namedTest(node: SyntaxNode, suites: SyntaxNode[], cases: SyntaxNode[], marks: string[]): TestSyntax {
  return { node, body: node.childForFieldName('body'), cases, title: nameOf(node), suites: suites.map(nameOf), marks };
}

const golang: Dialect = {
  findTests(root) {
    const marks = root.children.some(({ text }) => /^\/\/(go:| \+)build /.test(text)) ? ['go:build'] : [];
    return parts(root)
      .filter((node) => /^(function|method)_declaration$/.test(node.type))
      .filter((node) => /^(Test(?!Main$)|Fuzz|Example)/.test(nameOf(node)))
      .map((node) => namedTest(node, [], [], marks));
  },
  isImport: (statement) => statement.type === 'import_declaration' || statement.type === 'package_clause',
};

const java: Dialect = {
  findTests: (root) =>
    root.descendantsOfType('method_declaration').flatMap((node) => {
      if (!annotations(node).some(({ text }) => /^@[\w.]*Test\b/.test(text))) return [];
      const classes = ancestors(node, 'class_declaration');
      const cases = annotations(node).filter(({ text }) => /^@\w+Source/.test(text));
      const above = [...classes, node].flatMap(annotations);
      const marks = above.flatMap(({ text }) => /^@(?:Disabled|Enabled|Ignore)\w*/.exec(text) ?? []);
      return namedTest(node, classes, cases, marks);
    }),
  isImport: (statement) => statement.type === 'import_declaration' || statement.type === 'package_declaration',
};

function annotations(declaration: SyntaxNode): SyntaxNode[] {
  return parts(parts(declaration).find(({ type }) => type === 'modifiers'));
}

const PYTHON_MARK =
  /(?<=mark\.)(skip|skipif|xfail)\b|(?<=^@(?:unittest\.)?)(skip(If\w*|Unless\w*)?|expectedFailure)\b/g;

const python: Dialect = {
  findTests(root) {
    const onModule = parts(root).filter((statement) => statement.text.startsWith('pytestmark'));
    return root
      .descendantsOfType('function_definition')
      .filter(
        (definition) =>
          nameOf(definition).startsWith('test') && ancestors(definition, 'function_definition').length === 0,
      )
      .filter((definition) => decorators(definition).every(({ text }) => !/^@(\w+\.)?fixture/.test(text)))
      .map((definition) => pythonTest(definition, onModule));
  },
  isImport: (statement) => /^(future_)?import(_from)?_statement$/.test(statement.type),
};

function pythonTest(definition: SyntaxNode, onModule: SyntaxNode[]): TestSyntax {
  const classes = ancestors(definition, 'class_definition');
  const above = [...classes, definition].flatMap(decorators);
  const isTable = ({ text }: SyntaxNode): boolean => text.includes('parametrize');
  // A mark inside a table is on one case, which may be a new one.
  const marks = [...onModule, ...above].flatMap((one) => (isTable(one) ? [] : (one.text.match(PYTHON_MARK) ?? [])));
  const node = definition.parent?.type === 'decorated_definition' ? definition.parent : definition;
  return { ...namedTest(definition, classes, above.filter(isTable), marks), node };
}

function decorators(definition: SyntaxNode): SyntaxNode[] {
  return parts(definition.parent).filter((node) => node.type === 'decorator');
}

const RUST_TEST = /^#\[(\w+::)*(test|rstest|test_case)\b/;
const FOR_TESTS = /^#\[cfg\((all\()?test\b/;

const rust: Dialect = {
  findTests: (root) => root.descendantsOfType('function_item').filter(isRustTest).map(rustTest),
  isImport: (statement) => statement.type === 'use_declaration',
};

function isRustTest(item: SyntaxNode): boolean {
  return attributes(item).some(({ text }) => RUST_TEST.test(text));
}

export function isOnlyForTests(item: SyntaxNode): boolean {
  return isRustTest(item) || attributes(item).some(({ text }) => FOR_TESTS.test(text));
}

function rustTest(node: SyntaxNode): TestSyntax {
  const cases = attributes(node).filter(({ text }) => /case\b|should_panic/.test(text));
  const marks = attributes(node).flatMap(({ text }) => /\bignore\b|(?<=^#\[)cfg\b/.exec(text) ?? []);
  return namedTest(node, ancestors(node, 'mod_item'), cases, marks);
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
      .filter(isOnlyForTests)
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

export const DIALECTS: Record<Grammar, Dialect> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go: golang,
  rust,
  java,
};
