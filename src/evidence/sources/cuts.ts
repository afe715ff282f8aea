// Takes nodes out of a file's text, and closes the gaps as a formatter would.
import type { SyntaxNode } from '../../project/syntax/parse.ts';

/** Noncharacters, which stand for a cut: any, and one that ended a list with no comma after it. */
const CUT = '\uFDD0';
const LAST = '\uFDD1';
const LEADING = ['comment', 'line_comment', 'block_comment', 'attribute_item'];
const CUT_LINES = /(?<=^|\n)((?:[ \t]*\r?\n)*)(?:\s*\uFDD0)+[ \t]*(?:\r?\n|$)((?:[ \t]*\r?\n)*)/g;

/** Each of `nodes` goes with its comma, its attributes, and those of its comments that `earlier` did not have. */
export function cutOut(text: string, root: SyntaxNode, nodes: readonly SyntaxNode[], earlier: string): string {
  const isOwn = (node: SyntaxNode): boolean =>
    node.type === 'attribute_item' || text.split(node.text.trim()).length > earlier.split(node.text.trim()).length;
  const leading = root.descendantsOfType(LEADING).toReversed();
  let marked = '';
  let from = 0;
  for (const node of nodes.toSorted((a, b) => a.startIndex - b.startIndex)) {
    if (node.startIndex < from) continue;
    let start = node.startIndex;
    for (const above of leading.filter(({ endIndex }) => endIndex <= node.startIndex)) {
      const between = text.slice(above.startIndex + above.text.trimEnd().length, start);
      const startsLine = text.slice(text.lastIndexOf('\n', above.startIndex) + 1, above.startIndex).trim() === '';
      if (!/^[ \t]*\r?\n?[ \t]*$/.test(between) || !startsLine || above.startIndex < from || !isOwn(above)) break;
      start = above.startIndex;
    }
    const [after = '', comma] = /^(,[ \t]*)?(?:[ \t]*(?:\/\/|#).*)?/.exec(text.slice(node.endIndex)) ?? [];
    marked += text.slice(from, start) + (comma === undefined && node.previousSibling?.type === ',' ? LAST : CUT);
    from = node.endIndex + after.length;
  }
  return closed(marked + text.slice(from));
}

function closed(marked: string): string {
  return marked
    .replace(/,((?:\s*\uFDD0)*\s*)\uFDD1/g, (_, gap: string) => (gap.includes('\n') ? gap + CUT : ''))
    .replaceAll(LAST, CUT)
    .replace(CUT_LINES, (all: string, above: string, below: string, at: number, text: string) => {
      const rest = text.slice(at + all.length);
      if (rest === '' || /^\s*[)\]}]/.test(rest)) return below;
      const opens = at === 0 || /[([{:]\s*$/.test(text.slice(Math.max(0, at - 4), at));
      return opens || above.length > below.length ? above : below;
    })
    .replace(/[ \t]*\uFDD0+(?=\r?\n)|\uFDD0/g, '');
}
