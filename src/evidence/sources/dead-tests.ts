// What is written as a test, in a way or a place in which a runner may never take it up.
import { ancestors, fieldText, lineOf, nameOf, parts } from '../../project/syntax/nodes.ts';
import { type Grammar, readSource, type SyntaxNode } from '../../project/syntax/parse.ts';
import { readBehaviour } from './assertions.ts';
import { DIALECTS } from './dialects.ts';

export interface DeadTest {
  title: string;
  line: number;
  why: string;
  /** What a result of it would have in its name. Empty where its place alone settles that there is none. */
  shownBy: string[];
  /** Other code may run it by one of these names. */
  reachedBy: string[];
  /** The test that it is in, which must have run. */
  within?: string;
}

type Finder = (root: SyntaxNode, grammar: Grammar) => DeadTest[];

/** A reason that holds only where unittest is the runner. */
export const NEEDS_PYTEST = 'unittest runs only the methods of a `TestCase`';

const isClass = ({ type }: SyntaxNode): boolean => type === 'class_definition';

/** Functions that have a test's name and assert, so that only a result or a caller could show them to run. */
function named(type: string, whyDead: (node: SyntaxNode) => string | false): Finder {
  return (root) =>
    root.descendantsOfType(type).flatMap((node) => {
      const why = /^test/i.test(nameOf(node)) && whyDead(node);
      if (!why || readBehaviour(node.childForFieldName('body'), () => []).assertions === 0) return [];
      const names = [...ancestors(node, 'class_definition'), node].map(nameOf);
      return { title: nameOf(node), line: lineOf(node), why, shownBy: names, reachedBy: names };
    });
}

const uncollected = named('function_definition', (node) => {
  const around = ancestors(node);
  // A decorator or a mark may set a test aside on purpose, as a condition may.
  const isPlain = around.every(
    (one) =>
      /^(module|block|\w+_definition)$/.test(one.type) &&
      !parts(one).some(({ type, text }) =>
        (type === 'decorator' ? /^@(?![\w.]*(parametrize|patch)\b)/ : /^(pytestmark|__test__)\b/).test(text),
      ),
  );
  const owner = around.findLast((one) => isClass(one) || one.type === 'function_definition');
  if (!isPlain || !nameOf(node).startsWith('test')) return false;
  if (owner === undefined) return NEEDS_PYTEST;
  if (!isClass(owner)) return nameOf(owner).startsWith('test') && 'it is inside another test. Move it out';
  if (fieldText(owner, 'superclasses').length > 2 || around.some(({ type }) => type === 'function_definition'))
    return false;
  if (!nameOf(owner).startsWith('Test')) return 'the name of its class does not begin with `Test`';
  return parts(owner.childForFieldName('body')).map(nameOf).includes('__init__')
    ? 'its class has an `__init__`'
    : NEEDS_PYTEST;
});

const python: Finder = (root, grammar) => {
  const shadowed = DIALECTS.python.findTests(root).flatMap(({ node, title }) => {
    const defines = (one: SyntaxNode): string =>
      one.type.endsWith('_definition') ? nameOf(one.childForFieldName('definition') ?? one) : '';
    const [again] = [...ancestors(node), node].flatMap((own) =>
      parts(own.parent).filter(
        // `class A(A)` keeps what the first one had.
        (one) => lineOf(one) > lineOf(own) && defines(own) && defines(one) === defines(own) && !isUsedAround(own, one),
      ),
    );
    const why = again && `\`${defines(again)}\` is defined again at line ${lineOf(again)}. Rename one of the two`;
    return why ? { title, line: lineOf(node), why, shownBy: [], reachedBy: [] } : [];
  });
  return [...shadowed, ...uncollected(root, grammar)];
};

/** Whether the name of `first` is used before `second` has taken it over. */
function isUsedAround(first: SyntaxNode, second: SyntaxNode): boolean {
  const name = nameOf(first.childForFieldName('definition') ?? first);
  const uses = first.parent?.descendantsOfType('identifier', first.endPosition, second.endPosition) ?? [];
  return uses.filter(({ text }) => text === name).length > 1;
}

const javascript: Finder = (root, grammar) => {
  const tests = DIALECTS[grammar].findTests(root).filter(({ marks, pattern }) => marks.length === 0 && !pattern);
  return tests.flatMap(({ node, title }): DeadTest | [] => {
    const statement = node.parent?.type === 'expression_statement' ? node.parent : null;
    const earlier = parts(statement?.parent).filter((one) => one.startIndex < node.startIndex);
    const dead = { title, line: lineOf(node), reachedBy: [] };
    if (earlier.some(({ type }) => type === 'return_statement'))
      return { ...dead, why: 'it comes after a `return`', shownBy: [] };
    const outer = tests.find(({ body }) => body !== null && body.id === statement?.parent?.id);
    const isCertain = outer && /^(it|test)\(/.test(node.text) && !earlier.some(({ text }) => /\breturn\b/.test(text));
    // A runner that has subtests names each after the test that it is in.
    const why = 'it is inside another test. Move it out';
    return isCertain ? { ...dead, why, shownBy: [`${outer.title} > `], within: outer.title } : [];
  });
};

const FINDERS: Record<Grammar, Finder> = {
  python,
  javascript,
  typescript: javascript,
  tsx: javascript,
  go: named(
    'function_declaration',
    ({ text }) => /^func test\w*\(\w+ \*testing\.T\) \{/.test(text) && 'its name must begin with `Test`',
  ),
  rust: named(
    'function_item',
    ({ text, previousNamedSibling: above }) =>
      /^fn \w+\(\) \{/.test(text) && !/attribute|comment/.test(above?.type ?? '') && 'it has no `#[test]`',
  ),
  java: named('method_declaration', ({ text }) => /^(public )?void \w+\(\)/.test(text) && 'it has no `@Test`'),
};

export async function deadTestsIn(path: string, text: string): Promise<DeadTest[]> {
  return (
    (await readSource(path, text, (root, grammar) => (root.hasError ? [] : FINDERS[grammar](root, grammar)))) ?? []
  );
}
