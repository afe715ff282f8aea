// Comments that turn a tool off for one line, and errors that are caught and dropped. Either may be right.
import { isCode } from '../../project/files.ts';
import { parts } from '../../project/syntax/nodes.ts';
import { grammarOf, readSyntax, type SyntaxNode } from '../../project/syntax/parse.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { groupBy, surplus } from '../../support/collections.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { notice, type ProbeContext } from './probe.ts';

interface Silencer {
  line: number;
  quote: string;
}

const SUPPRESSION =
  /(\/\/|\/\*|#|<!--)\s*(@ts-(ignore|expect-error|nocheck)|(es|ox|style)lint-disable|(biome|deno-lint)-ignore|\$FlowFixMe|(istanbul|[cv]8) ignore|node:coverage (ignore|disable)|noqa|(type|pyright|ty): *ignore|pylint: *disable|pragma: *no cover|nosec|nolint|lint:ignore|NOSONAR|rubocop:disable)\b|^(#!?\[(allow|expect)\(|@Suppress(Warnings)?\()/i;
const REMARKS = ['comment', 'line_comment', 'block_comment', 'attribute_item', 'inner_attribute_item', 'annotation'];
const MOST_QUOTED = 5;

/** One observation for each file. */
export async function silencedErrors({ pasts: [base], read }: ProbeContext): Promise<Observation[]> {
  const observations: Observation[] = [];
  const files = (base?.files ?? []).filter(({ path, kind }) => isCode(path) && kind !== 'generated');
  // Across files, so that code that only moves is not new.
  const [now, earlier] = await Promise.all(
    (['after', 'before'] as const).map(async (side) => {
      const found: (Silencer & { path: string })[] = [];
      for (const { path, [side]: version } of files)
        found.push(...(await silencersIn(path, await read(version))).map((one) => ({ ...one, path })));
      return found;
    }),
  );
  const inPlace = ({ path, quote }: Silencer & { path: string }): string => `${path}\n${quote}`;
  const [came, went] = [surplus(now ?? [], earlier ?? [], inPlace), surplus(earlier ?? [], now ?? [], inPlace)];
  for (const [path, added] of groupBy(
    surplus(came, went, ({ quote }) => quote),
    (one) => one.path,
  )) {
    const quotes = added.map(({ line, quote }, at) => `\`${quote}\`${at > 0 ? ` at line ${line}` : ''}`);
    const message = `The change adds ${listSome(quotes, MOST_QUOTED)}. Check that what it hides is no fault.`;
    observations.push({ ...notice('error_silenced', path, message), line: added[0]?.line });
  }
  return observations;
}

async function silencersIn(path: string, text: string): Promise<Silencer[]> {
  const grammar = grammarOf(path);
  const lines = text.split('\n');
  const at = (row: number, quote = lines[row] ?? ''): Silencer => ({ line: row + 1, quote: oneLine(quote, 100) });
  const parsed = (root: SyntaxNode): Silencer[] => [
    ...root
      .descendantsOfType(REMARKS)
      .flatMap((node) => (SUPPRESSION.test(node.text) ? at(node.startPosition.row, node.text) : [])),
    ...root
      .descendantsOfType(['catch_clause', 'except_clause', 'if_statement', 'arrow_function'])
      .filter(dropsError)
      .map((node) => at(node.startPosition.row, node.type === 'arrow_function' ? `.catch(${node.text})` : node.text)),
  ];
  const found = grammar && text !== '' ? await readSyntax(grammar, text, parsed) : null;
  return (found ?? lines.flatMap((line, row) => (SUPPRESSION.test(line.trim()) ? at(row) : []))).toSorted(
    (a, b) => a.line - b.line,
  );
}

function dropsError(node: SyntaxNode): boolean {
  if (node.type === 'if_statement' && !/\berr != nil$/.test(node.childForFieldName('condition')?.text ?? ''))
    return false;
  if (node.type === 'arrow_function' && !node.parent?.previousSibling?.text.endsWith('.catch')) return false;
  const body = parts(node).find(({ type }) => type.endsWith('block'));
  return body !== undefined && parts(body).every(({ text }) => /^(pass|\.\.\.|_ = err)$/.test(text.trim()));
}
