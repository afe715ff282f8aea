// How a run is named to those who see its commit or its pull request.

import { handoffsOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { textOf } from '../../support/loose.ts';
import { oneLine } from '../../support/text.ts';

/** A few words, such as a greeting, are not taken for a sentence. */
const FIRST_SENTENCE = /^.{12,}?(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?= )/;

/** An issue's text is left out: it is a click away, and may be from a repository with fewer readers than this one. */
export function publicTask({ task, issue }: Run): string {
  return issue ? `${issue.title}\n\n${issue.note}`.trim() : task;
}

export function analystSummary(run: Run): string {
  return oneLine(textOf(handoffsOf(run, 'requirements').at(-1)?.task_summary));
}

/** The user's own words come first, if they fit. */
export function headlineOf(run: Run, limit: number): string {
  return headlineFrom([openingOf(publicTask(run)), analystSummary(run)], limit) || `Run ${run.id}`;
}

/** The first of these one-line texts that fits, whole or by its first sentence. Failing that, the last one cut short. */
export function headlineFrom(texts: readonly string[], limit: number): string {
  const given = texts.filter(Boolean);
  const fitting = given
    .flatMap((text) => [text, FIRST_SENTENCE.exec(text)?.[0] ?? text])
    .map((text) => text.replace(/(?<!\.)\.$/, ''))
    .find((text) => text.length <= limit);
  if (fitting !== undefined) return fitting;
  const last = given.at(-1) ?? '';
  const words = new RegExp(`^.{20,${limit - '...'.length}}(?= )`).exec(last)?.[0];
  return words ? `${words}...` : oneLine(last, limit);
}

/** The first line that has words, with the lines that its sentence was wrapped onto. */
function openingOf(task: string): string {
  const lines = task.split(/\n\s*\n|\n(?!\p{Ll})/u);
  const first = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  const heading = /^\s*#+\s+(.*)/.exec(first)?.[1];
  return oneLine(heading ?? first.replace(/^\s*[-*>]\s+/, ''));
}
