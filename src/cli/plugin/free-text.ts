// Where a task or an answer ends, in a line that no shell has split. Nothing in it is ever escaped or expanded.

const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };

/** Anything in plain quotes, or a run of characters with no space and no quote. */
const VALUE = `(?:"[^"]*"|'[^']*'|(?:\\\\[ ']|\u202f|[^\\s"'”’])+)`;
const BARE_VALUE = `(?!--)${VALUE}`;
const FLAG = `(?:--[a-z][a-z-]*(?:=${VALUE}|\\s+${BARE_VALUE})?|-[a-z])`;
const RUN_ID = '\\d{8}[\\d-]*';
/** What may follow quoted text. The bound keeps the search linear in a long text full of quotes. */
const TRAILER = new RegExp(`(?:\\s+(?:${FLAG}|${RUN_ID})(?=\\s|$)){0,16}\\s*$`, 'y');

export interface FreeText {
  text: string;
  quoted: boolean;
  /** The flags after the closing quote. */
  rest: string;
}

/** Text in outer quotes ends at the first closing quote that only flags follow. Any other text takes the whole line. */
export function takeFreeText(line: string): FreeText {
  const whole = { text: line.trimEnd(), quoted: false, rest: '' };
  const closing = CLOSING_QUOTES[line.charAt(0)];
  if (closing === undefined) return whole;
  for (let end = line.indexOf(closing, 1); end !== -1; end = line.indexOf(closing, end + 1)) {
    TRAILER.lastIndex = end + 1;
    if (!TRAILER.test(line)) continue;
    const text = line.slice(1, end);
    return isBetweenQuotations(text, line.charAt(0), closing)
      ? whole
      : { text, quoted: true, rest: line.slice(end + 1).trimStart() };
  }
  return whole;
}

/** In `"Save" should read "Apply"`, the first and the last quote are not a pair. */
function isBetweenQuotations(inner: string, opening: string, closing: string): boolean {
  const first = inner.indexOf(closing);
  const last = inner.lastIndexOf(opening);
  if (first < 1 || last <= first) return false;
  const firstCloses = /^\S.[\s,.;:]/s.test(inner.slice(first - 1, first + 2));
  const lastOpens = /^\s.\S/s.test(inner.slice(last - 1, last + 2));
  return firstCloses && lastOpens;
}
