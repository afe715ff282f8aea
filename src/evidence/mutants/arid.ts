// Code in which a mutant would teach nothing, since nobody would write a test for it; and code in which one could do harm.
import { calleeOf, fieldText, firstLineOf, parts } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import type { Language } from './languages.ts';

/** By the name of what is called, as it is written. */
const IDLE_CALLS = [
  /(^|[._])(console|log|logger|logging|slog|tracing|warnings|metrics|statsd|telemetry)(\.|::)/i,
  /(^|\.)_?(log|debug|trace|warn|warning|deprecate\w*|emitWarning)$|^(info|error|eprintln|dbg)$/,
  /^(debug_)?assert(_eq|_ne|\.\w+)?$|^(invariant|panic|unreachable|unimplemented|todo|bail|anyhow|require|super)$/,
  /(Error|Exception|Warning)$|^errors\.(New|Wrapf?)$|\.Errorf$|\.(expect|context|with_context)$/,
  /(^|[.:])(sleep|(set|clear)Timeout|unref|close|flush|dispose|r?(un)?lock|freeze|captureStackTrace)$/i,
  /^make$|(^|[.:])(with_capacity|reserve|shrink_to_fit|Grow|drop)$/,
];
/** Conditions on the platform or the type checker, and Go's passing on of errors. */
const IDLE_CONDITION =
  /__name__|TYPE_CHECKING|sys\.(version|platform)|os\.name|process\.platform|NODE_ENV|require\.main|import\.meta\.(main|vitest)|runtime\.GOOS|cfg!|^\(?err [!=]= nil\)?$|\b(debug|verbose)\b/i;
/** Without it the result is the same, only slower. */
const CACHE = /cache|memo(?!ry)/i;
const IDLE_FUNCTION = /^(__(repr|del|hash)__|size_hint|GoString)$/;
/** Code that the test command may not compile at all. */
const RUST_ELSEWHERE = /^#\[(.*\btest\b|cfg\(.*\b(feature|windows|target_\w+|debug_assertions|doc)\b|mutants::skip)/;
/** The marks of coverage tools and of other mutation tools. */
const EXCUSED = /pragma: no (cover|mutate)|(istanbul|c8|v8|node:coverage) (ignore|disable)|Stryker disable/;

const DESTROYS =
  /(^|[.:])(rm|rmdir|rmtree|rimraf|unlink|kill|killpg|chdir|spawn|execa|execFile|execSync|popen)(Sync)?$|^(os|shutil|fs|fse|std::fs)(\.|::)(remove|rename|move|empty|truncate|system|ch(mod|own))|^(subprocess\.|exec\.Command|exec$)|Command::new$/i;

export function isArid(node: SyntaxNode, language: Language): boolean {
  const { type } = node;
  if (language.inert.test(type) || isExcused(node)) return true;
  if (language.calls.test(type)) return IDLE_CALLS.some((form) => form.test(calleeOf(node)));
  if (language.functions.test(type)) return IDLE_FUNCTION.test(fieldText(node, 'name')) || destroys(node, language);
  if (language.statements.test(type) || type === 'return_statement') {
    const [only, ...more] = parts(node).map(unwrapped);
    return only !== undefined && more.length === 0 && language.calls.test(only.type) && isArid(only, language);
  }
  const branches = [node.childForFieldName('consequence'), ...node.childrenForFieldName('alternative')];
  if (!/^if_(statement|expression)$/.test(type)) return false;
  return IDLE_CONDITION.test(fieldText(node, 'condition')) || branches.every((one) => !one || isIdle(one, language));
}

/** Whether a condition or a statement only serves a cache. */
export function isForSpeed(node: SyntaxNode): boolean {
  return CACHE.test(firstLineOf(node));
}

/** A branch that only logs, say. One that throws does something. */
function isIdle(node: SyntaxNode, language: Language): boolean {
  if (/block$|^(statement_list|else_clause)$/.test(node.type)) return parts(node).every((one) => isIdle(one, language));
  const call = language.statements.test(node.type) ? unwrapped(parts(node)[0] ?? node) : node;
  return language.calls.test(call.type) && IDLE_CALLS.slice(0, 2).some((form) => form.test(calleeOf(call)));
}

/** Whether its own code removes files, or starts or ends processes. A wrong path or a dropped guard there could cost dear. */
export function destroys(node: SyntaxNode, language: Language): boolean {
  if (language.calls.test(node.type) && DESTROYS.test(calleeOf(node))) return true;
  return node.namedChildren.some((child) => !language.functions.test(child.type) && destroys(child, language));
}

function isExcused(node: SyntaxNode): boolean {
  if (!/statement$|definition$|declaration$|_item$|_clause$/.test(node.type)) return false;
  if (EXCUSED.test(firstLineOf(node))) return true;
  const next = node.nextNamedSibling;
  if (next?.type === 'comment' && next.startPosition.row === node.endPosition.row && EXCUSED.test(next.text))
    return true;
  for (let above = node.previousNamedSibling; above; above = above.previousNamedSibling) {
    if (!/comment|attribute_item/.test(above.type)) break;
    const endsALine = above.previousNamedSibling?.endPosition.row === above.startPosition.row;
    if (!endsALine && (EXCUSED.test(above.text) || RUST_ELSEWHERE.test(above.text))) return true;
  }
  return false;
}

/** Less brackets, `await` and Rust's `?`. */
export function unwrapped(node: SyntaxNode): SyntaxNode {
  const wraps = /^(parenthesized_expression|await(_expression)?|try_expression)$/.test(node.type);
  const [inner, ...more] = wraps ? parts(node) : [];
  return inner && more.length === 0 ? unwrapped(inner) : node;
}
