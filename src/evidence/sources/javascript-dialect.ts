import { ancestors, calleeOf, canonical, fieldText, isString, parts, stringValue } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import { literally } from '../../support/text.ts';
import type { Dialect, TestSyntax } from './dialects.ts';

const TEST = /^([xf]?it|x?test|specify|\w+\.test)(\.|$)/;
const SUITE = /^([xf]?describe|x?context|suite|test\.describe)(\.|$)/;
const NOT_A_TEST = /\.(before|after|extend|use|step|mock)/;
const MARK = /^x(?=it|test|describe|context)|\b(skip|skipIf|runIf|todo|todoIf|fails?|failing|fixme)\b/g;
const FUNCTION = /^(arrow_function|function_expression|generator_function)$/;
const LOOP = /^for(_in)?_statement$/;
/** `${x}` in a template, and `%s` or `$name` in the title of a table. */
const PLACEHOLDER = /\$\{[^}]*\}|%[sdifjop#$]|\$[\w.#]+/;

interface Call {
  node: SyntaxNode;
  /** `it.each`, for `it.each([1, 2])('title', fn)`. */
  callee: string;
  title: SyntaxNode;
  options: SyntaxNode | undefined;
  callback: SyntaxNode | undefined;
  table: SyntaxNode | null;
  /** What AVA hands to a macro. */
  inputs: SyntaxNode[];
}

export const javascript: Dialect = {
  findTests: (root) =>
    root
      .descendantsOfType('call_expression')
      .flatMap((node) => readCall(node) ?? [])
      .filter(({ callee }) => !SUITE.test(callee))
      .map(toTest),
  isImport: (statement) =>
    statement.type === 'import_statement' ||
    /^(const|let|var) [^=]+= (require|await import) \(/.test(canonical(statement)),
};

function readCall(node: SyntaxNode): Call | null {
  if (node.type !== 'call_expression') return null;
  const target = node.childForFieldName('function');
  const inner = target?.type === 'call_expression' ? target : null;
  const callee = calleeOf(inner ?? node);
  if (!(TEST.test(callee) || SUITE.test(callee)) || NOT_A_TEST.test(callee)) return null;
  const [title, ...rest] = parts(node.childForFieldName('arguments'));
  const callback = rest.find((argument) => FUNCTION.test(argument.type) || argument.type === 'identifier');
  // `pattern.test('text')` and the `it.each(table)` of a longer call have no function to run.
  if (title === undefined || (callback === undefined && !(isString(title) && /^(it|test)\b/.test(callee)))) return null;
  const options = rest.find((argument) => argument.type === 'object');
  const inputs = callback?.type === 'identifier' ? rest.slice(rest.indexOf(callback) + 1) : [];
  return { node, callee, title, options, callback, inputs, table: inner?.childForFieldName('arguments') ?? null };
}

function toTest(call: Call): TestSyntax {
  const around = ancestors(call.node);
  const suites = around.flatMap((node) => readCall(node) ?? []);
  const loops = around.filter((node) => LOOP.test(node.type)).map((loop) => loop.childForFieldName('right'));
  const title = titleOf(call);
  return {
    node: call.node,
    body: call.callback?.childForFieldName('body') ?? call.callback ?? null,
    cases: [...[...suites, call].map(({ table }) => table), ...loops, ...call.inputs].filter((node) => node !== null),
    title,
    ...((!isString(call.title) || PLACEHOLDER.test(title)) && { pattern: patternOf(call.title) }),
    suites: suites.map(titleOf),
    marks: [...suites, call].flatMap(marksOf),
  };
}

function titleOf({ title }: Call): string {
  return isString(title) ? stringValue(title) : title.text;
}

function patternOf(title: SyntaxNode): RegExp {
  const strings = isString(title) ? [title] : title.descendantsOfType('string');
  const fixed = strings.flatMap((text) => stringValue(text).split(PLACEHOLDER));
  return new RegExp(fixed.map(literally).join('.*'), 's');
}

function marksOf({ callee, options }: Call): string[] {
  const set = parts(options).filter((option) => fieldText(option, 'value') !== 'false');
  const names = set.map((option) => fieldText(option, 'key') || option.text);
  return [callee, ...names].flatMap((text) => text.match(MARK) ?? []).map((mark) => (mark === 'x' ? 'skip' : mark));
}
