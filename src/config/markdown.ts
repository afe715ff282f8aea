interface Parts {
  /** The YAML between the dashes, after as many blank lines as keep its line numbers true. */
  frontMatter: string;
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
}

/** Undefined where front matter is opened and never closed. */
export function splitFrontMatter(text: string): Parts | undefined {
  const lines = text.split('\n');
  const isRule = (line = ''): boolean => /^-{3,}\s*$/.test(line);
  const open = lines.findIndex((line) => line.trim() !== '');
  if (!isRule(lines[open]?.trim())) return { frontMatter: '', body: text, bodyLine: 1 };
  const close = lines.findIndex((line, index) => index > open && isRule(line));
  if (close === -1) return undefined;
  return {
    frontMatter: '\n'.repeat(open + 1) + lines.slice(open + 1, close).join('\n'),
    body: lines.slice(close + 1).join('\n'),
    bodyLine: close + 2,
  };
}

/** The first `*.schema.json` named under an Output heading. Its line counts from 0 and its column from 1. */
export function findOutputSchema(body: string): { text: string; line: number; column: number } | undefined {
  const lines = body.split('\n');
  let outputLevel: number | undefined;
  let isFenced = false;
  for (const [line, text] of lines.entries()) {
    if (/^\s*(```|~~~)[^`]*$/.test(text)) isFenced = !isFenced;
    const heading = isFenced ? undefined : readHeading(text, lines[line + 1] ?? '');
    if (heading !== undefined && (outputLevel === undefined || heading.level <= outputLevel)) {
      outputLevel = /^[^\p{L}]*outputs?(?!\p{L})/iu.test(heading.title) ? heading.level : undefined;
    }
    if (outputLevel === undefined) continue;
    for (const word of text.matchAll(/[\p{L}\p{N}_./\\-]+/gu)) {
      const path = /^.*[^/\\]\.schema\.json(?=\.?$)/i.exec(word[0])?.[0];
      if (path !== undefined) return { text: path, line, column: word.index + 1 };
    }
  }
  return undefined;
}

function readHeading(line: string, next: string): { level: number; title: string } | undefined {
  const marks = /^ {0,3}(#{1,6})\s/.exec(line)?.[1];
  if (marks !== undefined) return { level: marks.length, title: line };
  if (/^\p{L}/u.test(line) && /^(={3,}|-{3,})\s*$/.test(next)) return { level: next[0] === '=' ? 1 : 2, title: line };
  return undefined;
}
