// The mutants of some lines of one file. Pure.
import { calleeOf, isString, lineOf, parts } from '../../project/syntax/nodes.ts';
import { grammarOf, readSource, type SyntaxNode } from '../../project/syntax/parse.ts';
import { describeEdit, type Mutant, type MutantKind } from '../../protocol/mutants.ts';
import { groupBy } from '../../support/collections.ts';
import { oneLine } from '../../support/text.ts';
import { destroys, isArid, isForSpeed, unwrapped } from './arid.ts';
import { LANGUAGES, type Language, type Rewrite } from './languages.ts';

export interface MadeMutant extends Mutant {
  /** What replaces which part of the file. */
  edit: { start: number; end: number; text: string };
  /** No test can notice it unless this line runs, too. */
  needs: number;
}

interface Candidate extends Rewrite {
  kind: MutantKind;
  /** The node that must be on a changed line, if not all of `node` need be. */
  at?: SyntaxNode;
  needs?: SyntaxNode;
}

interface Place {
  language: Language;
  /** The innermost function. */
  owner: SyntaxNode | undefined;
}

/** The earlier are likelier to survive, and to show a missing case where they do. */
export const TELLING: MutantKind[] = ['boundary', 'operand', 'condition', 'statement', 'operator', 'return'];
/** A third on one line seldom says what the first two did not. */
const MOST_ON_A_LINE = 2;
const LONGEST_SHOWN = 80;

const BINARY = /^(binary_expression|(binary|boolean|comparison)_operator)$/;
const BOUNDARIES = both({ '<': '<=', '>': '>=' });
const EQUALITIES = both({ '==': '!=', '===': '!==', is: 'is not', in: 'not in' });
const ARITHMETIC = new Map([...both({ '+': '-', '*': '/' }), ['%', '*'], ['//', '*']]);
const CALLS = both({ min: 'max', floor: 'ceil', some: 'every', any: 'all', Min: 'Max', Floor: 'Ceil' });
const INDEX_IN_RANGE = /^([ijk]|idx|index|pos)( \+ 1)? < ((\S+\.)?len(gth|\(\))?|len\(.*\))$/;
const HOLDS_STATEMENTS = /block$|^(statement_list|switch_case|switch_default|else_clause|(if|while|for_in)_statement)$/;
const EFFECT = /^(call(_expression)?|macro_invocation|update_expression|.*assignment.*|(inc|dec)_statement)$/;

function both(pairs: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(pairs).flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
}

export function languageOf(path: string): Language | undefined {
  const grammar = grammarOf(path);
  return grammar === null || /\.d\.[cm]?ts$/.test(path) ? undefined : LANGUAGES[grammar];
}

/** By line, and on each line the most telling first. */
export async function makeMutants(path: string, text: string, lines: ReadonlySet<number>): Promise<MadeMutant[]> {
  const language = languageOf(path);
  if (language === undefined) return [];
  const made = await readSource(path, text, (root) =>
    candidatesIn(root, { language, owner: undefined }, lines, destroys(root, language)).map((one) => plain(path, one)),
  );
  const sorted = (made ?? [])
    .filter(({ line }) => lines.has(line))
    .toSorted((a, b) => a.line - b.line || TELLING.indexOf(a.kind) - TELLING.indexOf(b.kind));
  const kept = [...groupBy(sorted, ({ line }) => String(line)).values()].flatMap(bestOf);
  for (const twins of groupBy(kept, ({ id }) => id).values())
    for (const [at, twin] of twins.entries()) twin.id += `${at === 0 ? '' : ` (${at + 1})`} in ${path}`;
  return kept;
}

export function applyMutant(text: string, { edit }: MadeMutant): string {
  return text.slice(0, edit.start) + edit.text + text.slice(edit.end);
}

/** Of different kinds, where the line has them. */
function bestOf(mutants: MadeMutant[]): MadeMutant[] {
  const firsts = mutants.filter((one, at) => mutants[at - 1]?.kind !== one.kind);
  return [...new Set([...firsts, ...mutants])].slice(0, MOST_ON_A_LINE);
}

function plain(path: string, { kind, node, text, shown = text, at = node, needs = at }: Candidate): MadeMutant {
  const [before = '', after = ''] = inShort(oneLine(node.text), oneLine(shown));
  return {
    id: describeEdit({ before, after }),
    path,
    line: lineOf(at),
    kind,
    before,
    after,
    edit: { start: node.startIndex, end: node.endIndex, text },
    needs: lineOf(needs),
  };
}

/** Cut so that the place where they differ still shows. */
function inShort(before: string, after: string): string[] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared += 1;
  const from = shared > LONGEST_SHOWN - 20 ? shared - 30 : 0;
  return [before, after].map((text) => oneLine(`${from > 0 ? '…' : ''}${text.slice(from)}`, LONGEST_SHOWN));
}

/** `isSpared` where the file's own statements destroy something, so that only its functions are open to mutants. */
function candidatesIn(node: SyntaxNode, place: Place, lines: ReadonlySet<number>, isSpared: boolean): Candidate[] {
  const { language } = place;
  if (!touches(node, lines) || node.isError || isArid(node, language)) return [];
  const inner = language.functions.test(node.type) ? { language, owner: node } : place;
  const makers = [forcedConditions, forcedOperands, swappedOperators, swappedCalls, droppedStatements, emptiedReturns];
  const own = node.hasError || (isSpared && !place.owner) ? [] : makers.flatMap((make) => make(node, place));
  return [...own, ...node.namedChildren.flatMap((child) => candidatesIn(child, inner, lines, isSpared))];
}

function touches({ startPosition, endPosition }: SyntaxNode, lines: ReadonlySet<number>): boolean {
  for (let row = startPosition.row; row <= endPosition.row; row++) if (lines.has(row + 1)) return true;
  return false;
}

function forced(kind: MutantKind, node: SyntaxNode, value: boolean, { truth, force }: Language): Candidate {
  return { kind, node, text: force?.(node.text, value) ?? truth(value), shown: truth(value) };
}

/** What decides a branch, and what it leads to. */
function branchOf(node: SyntaxNode): { condition: SyntaxNode; taken: SyntaxNode } | undefined {
  const [first, second] = parts(node);
  if (node.type === 'conditional_expression' && first && second) return { condition: bare(second), taken: first };
  if (node.type === 'if_clause' && first) return { condition: bare(first), taken: first };
  const [condition, taken] = [node.childForFieldName('condition'), node.childForFieldName('consequence')];
  return condition && taken ? { condition: bare(condition), taken } : undefined;
}

function bare(node: SyntaxNode): SyntaxNode {
  const [inner] = node.type === 'parenthesized_expression' ? parts(node) : [];
  return inner ? bare(inner) : node;
}

/** One that also binds a name cannot be replaced. */
function isReplaceable(condition: SyntaxNode): boolean {
  const binds = condition.descendantsOfType(['let_condition', 'named_expression', 'assignment_expression']).length > 0;
  return !binds && !isForSpeed(condition) && !/^(true|false)$/i.test(condition.text);
}

/** Whatever notices either of these also notices a flipped condition, so that needs no mutant of its own. */
function forcedConditions(node: SyntaxNode, { language }: Place): Candidate[] {
  const branch = branchOf(node);
  if (branch === undefined || !isReplaceable(branch.condition)) return [];
  const { condition, taken } = branch;
  const never = { ...forced('condition', condition, false, language), needs: firstStatement(taken) };
  const always = forced('condition', condition, true, language);
  // Its operands are forced the other way.
  const joint = jointOf(condition);
  return joint === undefined ? [never, always] : [joint === 'and' ? never : always];
}

function firstStatement(node: SyntaxNode): SyntaxNode {
  const [first] = /block$|^statement_list$/.test(node.type) ? parts(node) : [];
  return first ? firstStatement(first) : node;
}

/** Of a binary operation. */
function signOf(node: SyntaxNode): SyntaxNode | undefined {
  if (!BINARY.test(node.type)) return undefined;
  return node.childForFieldName('operator') ?? node.childrenForFieldName('operators')[0];
}

function jointOf(node: SyntaxNode): 'and' | 'or' | undefined {
  const sign = signOf(node)?.text ?? '';
  return /^(&&|and)$/.test(sign) ? 'and' : /^(\|\||or)$/.test(sign) ? 'or' : undefined;
}

function forcedOperands(node: SyntaxNode, { language }: Place): Candidate[] {
  const joint = jointOf(node);
  if (joint === undefined || !isReplaceable(node)) return [];
  const operands = parts(node).filter((one) => jointOf(bare(one)) !== joint);
  // Elsewhere, as in `name || 'none'`, these choose between values.
  const chosen = isCondition(node) || parts(node).every(isPlainlyBoolean) ? operands : [];
  return chosen.toReversed().map((operand) => forced('operand', operand, joint === 'and', language));
}

function isCondition(node: SyntaxNode): boolean {
  const { parent } = node;
  if (parent === null) return false;
  if (parent.type === 'parenthesized_expression' || jointOf(parent) || isNegation(parent)) return isCondition(parent);
  return bare(branchOf(parent)?.condition ?? parent.childForFieldName('condition') ?? parent).id === bare(node).id;
}

function isNegation({ type, text }: SyntaxNode): boolean {
  return type === 'not_operator' || (type === 'unary_expression' && text.startsWith('!'));
}

function isPlainlyBoolean(operand: SyntaxNode): boolean {
  const node = bare(operand);
  const sign = signOf(node)?.text ?? '';
  if (jointOf(node)) return parts(node).every(isPlainlyBoolean);
  const asks = /(^|\.)(is|has|includes|contains|starts|ends|some|every|any|all|test)[^.]*$/i.test(calleeOf(node));
  return asks || isNegation(node) || BOUNDARIES.has(sign) || EQUALITIES.has(sign);
}

/** `node` with another text for one part of it. */
function swapped(kind: MutantKind, node: SyntaxNode, at: SyntaxNode, other: string | undefined): Candidate[] {
  const [start, end] = [at.startIndex - node.startIndex, at.endIndex - node.startIndex];
  return other ? [{ kind, node, at, text: node.text.slice(0, start) + other + node.text.slice(end) }] : [];
}

function swappedOperators(node: SyntaxNode): Candidate[] {
  const sign = signOf(node);
  if (sign === undefined) return [];
  if (BOUNDARIES.has(sign.text))
    return hasNoEdge(node) ? [] : swapped('boundary', node, sign, BOUNDARIES.get(sign.text));
  if (EQUALITIES.has(sign.text)) {
    const isForced = isCondition(node) || (sign.text === 'in' && node.type === 'binary_expression');
    return isForced ? [] : swapped('operator', node, sign, EQUALITIES.get(sign.text));
  }
  const isIdentity = /^([+-] 0|[*/] 1)$/.test(`${sign.text} ${parts(node).at(-1)?.text}`);
  return isIdentity || holdsText(node) ? [] : swapped('operator', node, sign, ARITHMETIC.get(sign.text));
}

/** Where both ways give the same at the boundary, as in `a > b ? a : b` and `if (n > most) most = n`. */
function hasNoEdge(comparison: SyntaxNode): boolean {
  const sides = parts(comparison).map(({ text }) => text);
  const holder = comparison.parent?.type === 'parenthesized_expression' ? comparison.parent.parent : comparison.parent;
  const branch = holder ? branchOf(holder) : undefined;
  // One step past the end of a list either crashes at once or reads nothing.
  if (INDEX_IN_RANGE.test(comparison.text)) return true;
  // No test can aim at a moment, or at the last digit of a fraction.
  if (sides.some((side) => /^\d*\.\d*[1-9]$|e-\d|epsilon|\.now\(|time\(\)/i.test(side))) return true;
  if (!holder || !branch) return false;
  const then = firstStatement(branch.taken).text.replace(/^return |;$/g, '');
  const results = then.split(/ :?= /);
  const isClamp = results.every((result) => sides.includes(result));
  return isClamp || (sides.includes('0') && sides.some((side) => results.at(-1) === `-${side}`));
}

function holdsText(node: SyntaxNode): boolean {
  return isString(node) || (BINARY.test(bare(node).type) && parts(bare(node)).some(holdsText));
}

function swappedCalls(node: SyntaxNode, { language }: Place): Candidate[] {
  const callee = language.calls.test(node.type) ? node.childForFieldName('function') : null;
  const name = callee?.lastNamedChild ?? callee;
  return name ? swapped('operator', node, name, CALLS.get(name.text)) : [];
}

function droppedStatements(node: SyntaxNode, { language, owner }: Place): Candidate[] {
  const isInBlock = HOLDS_STATEMENTS.test(node.parent?.type ?? '');
  if (!owner || !isInBlock || !language.statements.test(node.type) || isForSpeed(node)) return [];
  const effect = node.type === 'expression_statement' ? unwrapped(parts(node)[0] ?? node) : node;
  // In Python this declares the name, and the next line would fail for the lack of it.
  const declares = effect.type === 'assignment' && !/^(attribute|subscript)$/.test(parts(effect)[0]?.type ?? '');
  const isInitialiser = node.parent?.childForFieldName('initializer')?.id === node.id;
  if (!EFFECT.test(effect.type) || declares || isInitialiser) return [];
  return [{ kind: 'statement', node, text: language.drop(node.text), shown: '' }];
}

function emptiedReturns(node: SyntaxNode, { language, owner }: Place): Candidate[] {
  const empty = language.emptied(node, owner);
  return empty === undefined || isForSpeed(node) ? [] : [{ ...empty, kind: 'return' }];
}
