import { codeBlock, unbroken } from '../support/text.ts';

/** A fence that nothing in the text can close, so that the text cannot pass for part of the brief. */
export function fenced(text: string, language = ''): string {
  return codeBlock(text.trimEnd(), language);
}

/** Each on one line, so that an agent's text cannot start a heading of its own. */
export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${unbroken(item)}`).join('\n');
}

/** Empty where there is nothing to say. */
export function headed(title: string, ...parts: (string | undefined | false)[]): string {
  const body = parts.filter(Boolean).join('\n');
  return body ? `## ${title}\n${body}` : '';
}

export function labelled(label: string, items: readonly string[] = []): string {
  return items.length > 0 ? `${label}:\n${bullets(items)}` : '';
}

export function joinSections(sections: readonly (string | false | undefined)[]): string {
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
