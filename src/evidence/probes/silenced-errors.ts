// Comments that turn a tool off for one line, and errors that are caught and dropped. Either may be right.
import { isCode } from '../../project/files.ts';
import { fieldText, parts } from '../../project/syntax/nodes.ts';
import { readSource, type SyntaxNode } from '../../project/syntax/parse.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { gather } from '../../support/calls.ts';
import { groupBy, surplus } from '../../support/collections.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { notice, type ProbeContext } from './probe.ts';

interface Silencer {
  path: string;
  line: number;
  quote: string;
}

const SUPPRESSION =
  /(\/\/|\/\*|#|<!--)\s*(@ts-(ignore|expect-error|nocheck)|(es|ox|style)lint-disable|(biome|deno-lint)-ignore|\$FlowFixMe|(istanbul|[cv]8) ignore|node:coverage (ignore|disable)|noqa|(type|pyright|ty): *ignore|pylint: *disable|pragma: *no cover|nosec|nolint|lint:ignore|NOSONAR|rubocop:disable)\b|^(#!?\[(allow|expect)\(|@Suppress(Warnings)?\()/i;
const REMARKS = ['comment', 'line_comment', 'block_comment', 'attribute_item', 'inner_attribute_item', 'annotation'];
const MOST_QUOTED = 5;

/** One observation for each file. */
export async function silencedErrors({ base, read }: ProbeContext): Promise<Observation[]> {
  const files = base.files.filter(({ path, kind }) => isCode(path) && kind !== 'generated');
  const now = await gather(files, async ({ path, after }) => silencersIn(path, await read(after)));
  const earlier = await gather(files, async ({ path, before }) => silencersIn(path, await read(before)));
  const inPlace = ({ path, quote }: Silencer): string => `${path}\n${quote}`;
  // Across files too, so that code that only moves is not new.
  const fresh = surplus(surplus(now, earlier, inPlace), surplus(earlier, now, inPlace), ({ quote }) => quote);
  return [...groupBy(fresh, ({ path }) => path)].map(([path, added]) => {
    const quotes = added.map(({ line, quote }, at) => `\`${quote}\`${at > 0 ? ` at line ${line}` : ''}`);
    const message = `The change adds ${listSome(quotes, MOST_QUOTED)}. Check that what it hides is no fault.`;
    return { ...notice('error_silenced', path, message), line: added[0].line };
  });
}

async function silencersIn(path: string, text: string): Promise<Silencer[]> {
  const lines = text.split('\n');
  const at = (row: number, quote = lines[row] ?? ''): Silencer => ({ path, line: row + 1, quote: oneLine(quote, 100) });
  const parsed = (root: SyntaxNode): Silencer[] => [
    ...root
      .descendantsOfType(REMARKS)
      .flatMap((node) => (SUPPRESSION.test(node.text) ? at(node.startPosition.row, node.text) : [])),
    ...root
      .descendantsOfType(['catch_clause', 'except_clause', 'if_statement', 'arrow_function'])
      .filter(dropsError)
      .map((node) => at(node.startPosition.row, node.type === 'arrow_function' ? `.catch(${node.text})` : node.text)),
  ];
  const byLine = (): Silencer[] => lines.flatMap((line, row) => (SUPPRESSION.test(line.trim()) ? at(row) : []));
  return ((await readSource(path, text, parsed)) ?? byLine()).toSorted((a, b) => a.line - b.line);
}

function dropsError(node: SyntaxNode): boolean {
  if (node.type === 'if_statement' && !/\berr != nil$/.test(fieldText(node, 'condition'))) return false;
  if (node.type === 'arrow_function' && !node.parent?.previousSibling?.text.endsWith('.catch')) return false;
  const body = parts(node).find(({ type }) => type.endsWith('block'));
  return body !== undefined && parts(body).every(({ text }) => /^(pass|\.\.\.|_ = err)$/.test(text.trim()));
}
