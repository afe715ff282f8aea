// Words that fill a field and say nothing. A text is filler only when it has no other word, so that
// "the placeholder is not translated" and "Not applicable: docs only" both stand.
const EMPTY_WORDS = new Set(
  `placeholder tbd tba todo fixme xxx foo bar baz lorem ipsum dolor sit amet dummy filler sample example string text
   na none nothing no not applicable unknown known yet to be determined added filled in later goes here see above
   coverage gap gaps criterion criteria acceptance property risk risks item summary description reason test tests
   more other some additional edge case cases needed one two three four five first second third`.split(/\s+/),
);

/** `f(a, b) === f(b, a)` has no word at all. */
const FORMULA = /\w\(|[\w)\]]\s?(=|[<>!]=?)/;

export function isFiller(text: string): boolean {
  if (FORMULA.test(text)) return false;
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.every((word) => /^[a-z]$/.test(word) || EMPTY_WORDS.has(word));
}

/** It says that there is nothing to say, and why. */
export function isNotApplicable(text: string): boolean {
  return /^\W*(not applicable|n\/a)\b/i.test(text);
}

/** The same but for case, spacing and a full stop. What is quoted is data, and must be the same exactly. */
export function sameWords(a: string, b: string): boolean {
  return normalised(a) === normalised(b);
}

const QUOTED = /((?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`))/;

function normalised(text: string): string {
  const pieces = text
    .split(QUOTED)
    .map((piece, at) => (at % 2 === 1 ? piece : piece.toLowerCase().replace(/\s+/g, ' ')));
  return pieces.join('').trim().replace(/\.$/, '');
}
