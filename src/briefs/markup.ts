import { unbroken } from '../support/text.ts';

/** A fence that nothing in the text can close, so that the text cannot pass for part of the brief. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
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
