import { canonical, parts } from '../../project/syntax/nodes.ts';
import { readSource, type SyntaxNode } from '../../project/syntax/parse.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { readBehaviour } from './assertions.ts';
import { contains, type Definitions, findDefinitions, spanOf, usedBy } from './definitions.ts';
import { DIALECTS, type Dialect, type TestSyntax } from './dialects.ts';

/** A test in the text of a file. */
export interface DeclaredTest extends Pick<TestSyntax, 'title' | 'pattern' | 'suites' | 'marks'> {
  file: string;
  /** A digest of its body. Its title, comments and layout make no difference. */
  body: string;
  /** A digest of its body and its cases: all that is written in the test itself. */
  written: string;
  /** A digest of its body, its cases, and the helpers and values that it uses from its file. */
  meaning: string;
  assertions: number;
  calls: string[];
  /** The names in it and in its helpers that its file does not define; and every word of those, in strings too. */
  uses: string[];
  words: string[];
}

export interface Outline {
  tests: DeclaredTest[];
  /** A digest of each statement that is neither a test nor an import: hooks, mocks, helpers. */
  setup: string[];
}

const NAMES = ['identifier', 'property_identifier', 'field_identifier', 'type_identifier'];

/** A file that cannot be parsed is one piece of set-up. */
export async function outlineOf(file: string, text: string): Promise<Outline> {
  const outline = await readSource(file, text, (root, grammar) => readOutline(file, root, DIALECTS[grammar]));
  return outline ?? { tests: [], setup: [digest(text)] };
}

function readOutline(file: string, root: SyntaxNode, dialect: Dialect): Outline {
  const found = dialect.findTests(root);
  const definitions = findDefinitions(root);
  const ids = new Set(found.map(({ node }) => node.id));
  const spans = found.map(({ node }) => spanOf(node));
  const setupIn = (node: SyntaxNode): string[] => {
    if (dialect.isImport(node) || ids.has(node.id)) return [];
    const own = spanOf(node);
    if (spans.some((span) => contains(own, span))) return parts(node).flatMap(setupIn);
    return node.namedChildCount === 0 || node.type.includes('string') ? [] : [digest(canonical(node))];
  };
  return { tests: found.map((test) => declare(file, test, definitions)), setup: parts(root).flatMap(setupIn) };
}

function declare(file: string, test: TestSyntax, definitions: Definitions): DeclaredTest {
  const { node, body, cases, marks, ...names } = test;
  const { assertions, calls, skips } = readBehaviour(body, definitions);
  const text = body ? canonical(body) : '';
  const around = [...cases, ...usedBy([node, ...cases], definitions)];
  const context = around.map(canonical);
  const named = [body ?? [], around].flat().flatMap((part) => part.descendantsOfType(NAMES));
  const uses = unique(
    named.filter((name) => name.type !== 'identifier' || definitions(name).length === 0).map((name) => name.text),
  );
  const whole = [text, ...context].join(' ');
  // These are checked with no call: by a getter in Chai, by the output of an example in Go, by an attribute in Rust.
  const isChecked = /\. should |should_panic/.test(whole) || /^Example.*\.go$/.test(names.title + file);
  return {
    ...names,
    file,
    body: digest(text),
    written: digest([text, cases.map(canonical)]),
    meaning: digest([text, context]),
    assertions: assertions || Number(isChecked),
    calls,
    uses,
    words: unique(whole.match(/[\w$]+/g) ?? []),
    marks: [...marks, ...skips],
  };
}
