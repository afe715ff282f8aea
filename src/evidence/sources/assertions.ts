import { calleeOf, canonical, fieldText, parts } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import { type Definitions, isFunction } from './definitions.ts';

/** What a test's body does on the paths that can run, with the helpers of its own file. */
export interface Behaviour {
  /** Assertions that can fail the test: reachable, not caught, and not true whatever the code does. */
  assertions: number;
  /** Other calls. One to a helper in another file may assert. */
  calls: string[];
  /** Calls that skip the test. */
  skips: string[];
}

const CALL = /^(call|call_expression|macro_invocation|method_invocation)$/;
const BLOCK = /^(block|statement_block|statement_list)$/;
const THROW = /^(throw_statement|raise_statement|try_expression)$/;
const NAME = /identifier$|^(this|self)$/;

const FAILS = /^(\w+\.(fail|Fail|FailNow|Fatalf?|fail_\w+)|(t|tb|b|f)\.Errorf?|fail|panic|unreachable)$|\.unwrap$/;
const ASSERTS =
  /(^|\.)(_?assert|debug_assert|verify|should|expect[A-Z_])|^(require\.[A-Z]|pytest\.(raises|warns)$)|^t\.(is|not|true|false|truthy|falsy|ok|notOk|equal|same|match|regex|like|throws|rejects|snapshot|\w+Equal)/;
const SKIPS =
  /^((t|ctx|context|this|test)\.(skip|todo)|pytest\.(skip|xfail|importorskip)|self\.skipTest|t\.Skip(f|Now)?|(\w+\.)?assume(True|False))$/;
const PRINTS =
  /^(console\.|fmt\.Print|log(ger|ging)?\.|System\.out|t\.(Logf?|Helper|Parallel|diagnostic|pass)$|(e?print(ln)?|dbg)$)/;
const CATCHES_ASSERTIONS = /^except\s*:|\b(AssertionError|BaseException|Throwable)\b|^except \(?Exception\b/;

export function readBehaviour(body: SyntaxNode | null, definitions: Definitions): Behaviour {
  const behaviour: Behaviour = { assertions: 0, calls: [], skips: [] };
  const followed = new Set<number>();

  function visit(node: SyntaxNode): void {
    if (node.type === 'identifier') follow(node);
    else if (THROW.test(node.type)) behaviour.assertions += 1;
    else if (node.type === 'assert_statement' && !alwaysHolds(parts(node).slice(0, 1))) behaviour.assertions += 1;
    else if (CALL.test(node.type)) noteCall(node);
    for (const child of reachableParts(node)) visit(child);
  }

  function follow(use: SyntaxNode): void {
    for (const helper of definitions(use).filter(isFunction)) {
      if (followed.has(helper.id)) continue;
      followed.add(helper.id);
      visit(helper.childForFieldName('body') ?? helper.childForFieldName('value') ?? helper);
    }
  }

  function noteCall(call: SyntaxNode): void {
    const target = call.childForFieldName('function') ?? call.childForFieldName('name');
    if (target !== null && definitions(target).some(isFunction)) return;
    const callee = calleeOf(call);
    // `expect(x).toBe(y)` is counted once, at `expect(x)`.
    if (/^expect(\.soft|\.poll)?\(/.test(callee)) return;
    if (/^expect(\.soft|\.poll)?$/.test(callee)) behaviour.assertions += Number(expectsSomething(call));
    else if (SKIPS.test(callee)) behaviour.skips.push(callee);
    else if (FAILS.test(callee)) behaviour.assertions += 1;
    else if (ASSERTS.test(callee)) behaviour.assertions += Number(!isEmptyAssertion(callee, call));
    else if (!PRINTS.test(callee)) behaviour.calls.push(callee.replace(/^.*[.)]/s, ''));
  }

  if (body !== null) visit(body);
  return behaviour;
}

/** The children that run, and whose failure gets out. */
function reachableParts(node: SyntaxNode): SyntaxNode[] {
  const children = parts(node);
  if (isFunction(node)) return [];
  if (BLOCK.test(node.type)) {
    const exit = children.findIndex(alwaysReturns);
    return exit === -1 ? children : children.slice(0, exit + 1);
  }
  if (/^(if|while)_(statement|expression)$/.test(node.type) && /^(false|False|0)( &&| and|$)/.test(conditionOf(node))) {
    return node.childrenForFieldName('alternative');
  }
  if (node.type === 'try_statement' && children.some(swallows)) return children.slice(1);
  if (node.type === 'with_statement' && /suppress\(.*(AssertionError|Exception)/.test(children[0]?.text ?? ''))
    return [];
  return children;
}

function swallows(clause: SyntaxNode): boolean {
  const catchesAll = clause.type === 'catch_clause' && parts(clause)[0]?.type !== 'catch_formal_parameter';
  const catches = catchesAll || (/^(except|catch)_clause$/.test(clause.type) && CATCHES_ASSERTIONS.test(clause.text));
  if (!catches) return false;
  // Any call but a print may pass the failure on.
  const { assertions, calls } = readBehaviour(clause, () => []);
  return assertions === 0 && calls.length === 0;
}

function alwaysReturns(statement: SyntaxNode): boolean {
  if (/^return_(statement|expression)$/.test(statement.type)) return true;
  if (statement.type === 'expression_statement' || BLOCK.test(statement.type))
    return parts(statement).some(alwaysReturns);
  const consequence = statement.childForFieldName('consequence');
  return consequence !== null && /^(true|True|1)$/.test(conditionOf(statement)) && alwaysReturns(consequence);
}

function conditionOf(node: SyntaxNode): string {
  return fieldText(node, 'condition').replace(/^\((.*)\)$/s, '$1');
}

function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const list = call.childForFieldName('arguments');
  // A macro's arguments are loose tokens, so they are judged as one.
  return list === null ? parts(call).slice(1) : parts(list).filter(({ text }) => text !== 't');
}

function expectsSomething(expect: SyntaxNode): boolean {
  let chain = expect;
  while (chain.parent?.type === 'member_expression') chain = chain.parent;
  if (chain.id === expect.id) return false;
  const expected = chain.parent?.type === 'call_expression' ? argumentsOf(chain.parent) : [];
  const isNegated = /\.not\b/.test(chain.text.slice(expect.text.length));
  return !alwaysHolds([...argumentsOf(expect).slice(0, 1), ...expected], isNegated);
}

function isEmptyAssertion(callee: string, call: SyntaxNode): boolean {
  const operands = argumentsOf(call);
  // `mock.assert_called_once()` and `x.should.equal(1)` assert on what stands before the dot.
  const onReceiver = /\.(assert_|should|verify|expect)|\)\./.test(callee);
  return !onReceiver && operands.length > 0 && alwaysHolds(operands, /\bnot|Not/.test(callee));
}

/** True where the operands are constants, or end in `or True`, or a thing is to equal itself. `id() != id()` can fail. */
function alwaysHolds(operands: readonly SyntaxNode[], isNegated = false): boolean {
  const [first, second] = operands;
  if (first === undefined || !operands.some(hasName)) return true;
  const isSame = ([a, b]: readonly SyntaxNode[]): boolean =>
    a !== undefined && b !== undefined && canonical(a) === canonical(b);
  if (!isNegated && isSame(operands)) return true;
  const isComparison = /^(binary_expression|comparison_operator)$/.test(first.type);
  if (isComparison && isSame(parts(first)) && !/^(!==?|is not|<|>)$/.test(first.child(1)?.text ?? '')) return true;
  return second === undefined && /^(true \|\||True or) | (\|\| true|or True)$/.test(canonical(first));
}

function hasName(node: SyntaxNode): boolean {
  return NAME.test(node.type) || node.namedChildren.some(hasName);
}
