// How a run is named to those who see its commit or its pull request.

import { handoffsOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { defused } from '../../protocol/github.ts';
import { textOf } from '../../support/loose.ts';
import { listSome, oneLine } from '../../support/text.ts';

const SENTENCE_END = /(?<=(?<!\b(?:e\.g|i\.e|etc|vs))[.!?]) /;
/** What is left before one of these can stand alone. */
const ASIDE = /[:;] | [-–—(]|,? (?:so that|because|since|which|as in|such as|in order to) |, (?:and|but|so|then) /g;
const COURTESY =
  /^(?:(?:please|also|now|just|todo:|let's|(?:can|could|would) (?:you|we)|(?:I|we)(?:'d)? (?:need|want|would like|like)(?: you)? to|we should),? )+|^.*, (?:(?:can|could) you|please) (?:please )?|,? please$/gi;
const VERBS =
  `accept add adjust allow apply avoid build bump cache call cap catch change check clamp clarify clean close collapse
  compute convert correct count cover create deduplicate default define delete deprecate detect disable display document
  drop emit enable enforce ensure escape exclude expand export expose extend extract fetch filter finish fix format generate
  give guard handle have hide honou?r ignore implement import improve include increase inline introduce keep let limit list
  load log make mark merge migrate move normali[sz]e optimi[sz]e paginate parse pass pin port prefer preserve prevent print
  put raise read record reduce refactor refuse reject remove rename render reorder repair replace report require resolve
  respect restore restrict retry return revert rewrite round run save send set show simplify skip sort speed split stop
  store strip support switch teach test throw tidy track translate treat trim turn update upgrade use validate verify warn
  wrap write`.replace(/\s+/g, '|');
/** Others show by their ending, or by the article that follows them. */
const LIKE_A_VERB = String.raw`[a-z]+(?:ize|ify)|(?!(?:after|at|before|for|how|if|in|is|on|when|why|with|without|can|only|all)\b)[a-z]+(?<!ing|ed|ly|s)(?= (?:an?|the|every) )`;
/** "Export fails" is a report, and "Fix this" says nothing. A conventional prefix is the user's own style. */
const IMPERATIVE = new RegExp(
  String.raw`^(?:(?:feat|fix|docs|chore|refactor|perf|test)(?:\(.+\))?!?: |(?:${VERBS}|${LIKE_A_VERB}|don't|do not) (?!(?:is|are|was|does|doesn't|fails|failed|crashes|breaks)\b|(?:it|this|that|them|these|the following)(?: \w+)?$))`,
  'i',
);
const PASTED = /^(?:\W|at |npm |FAIL|Traceback)|\w(?:Error|Exception):|^error\b.*:|:\d+:\d+|\d\d:\d\d:\d\d/i;

/** An issue's text is left out: it is a click away, and may be from a repository with fewer readers than this one. */
export function publicTask({ task, issue }: Run): string {
  return issue ? `${issue.title}\n\n${issue.note}`.trim() : task;
}

export function analystSummary(run: Run): string {
  return oneLine(textOf(handoffsOf(run, 'requirements').at(-1)?.task_summary));
}

/** What the developer called its work of that cycle, if it is fit for a subject. */
export function developersSubject({ stages }: Run, cycle: number, limit: number): string | undefined {
  const given = stages.find((stage) => stage.cycle === cycle && stage.result?.commitSubject)?.result?.commitSubject;
  const subject = oneLine(given ?? '').replace(/\.$/, '');
  return subject.includes(' ') && !PASTED.test(subject) && defused(subject).length <= limit ? subject : undefined;
}

/** An imperative that fits whole: in the user's words, else an agent's, else made from the task or the files. */
export function headlineOf(run: Run, limit: number): string {
  const [first = '', ...later] = openingOf(publicTask(run)).split(SENTENCE_END);
  const [summary = ''] = analystSummary(run).split(SENTENCE_END);
  // After the first sentence, these tell how and not what.
  const asked = later.filter((sentence) => !/^(keep|use|do not|don't|avoid|run|make sure)\b/i.test(sentence));
  const paths = workOf(run).map(({ path }) => oneLine(path));
  const made = [
    /^.{5,}[^:?]$/.test(first) && !PASTED.test(first) ? `Address "${first.replace(/[.!]+$/, '')}"` : '',
    ...(paths.length > 0 ? [2, 1].map((most) => `Update ${listSome(paths, most)}`) : []),
  ];
  // A task says what was wanted, and the developer what was done. One with a prefix was written as a subject.
  const own = /^\w+(\(.+\))?!?: /.test(first) ? imperativeIn([first], limit) : undefined;
  return (
    own ??
    developersSubject(run, 0, limit) ??
    imperativeIn([first, summary, ...asked], limit) ??
    made.find((text) => text !== '' && defused(text).length <= limit) ??
    `Apply the change of run ${run.id}`
  );
}

/** The first of these sentences that is an imperative and fits: whole, or failing that without an aside at its end. */
export function imperativeIn(sentences: readonly string[], limit: number): string | undefined {
  const bare = sentences.map((sentence) => sentence.replace(/[.!?:]+$/, '').replace(COURTESY, ''));
  const shortened = bare.flatMap((text) =>
    [...text.matchAll(ASIDE)].map(({ index }) => text.slice(0, index)).reverse(),
  );
  const isClosed = (text: string): boolean => !/[(["`]/.test(text.replace(/`.*?`|".*?"|\(.*?\)+|\[.*?\]+/g, ''));
  return [...bare, ...shortened.filter(isClosed)]
    .find((text) => defused(text).length <= limit && IMPERATIVE.test(text))
    ?.replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase());
}

/** The first line that has words, with the lines that its sentence was wrapped onto. */
function openingOf(task: string): string {
  const lines = task.replace(/```[^]*?(```|$)/g, '\n').split(/\n\s*\n|(?<=:)\n|\n(?!\p{Ll})/u);
  const first = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  const heading = /^\s*#+\s+(.*)/.exec(first)?.[1];
  return oneLine(heading ?? first.replace(/^\s*[-*>]\s+/, ''), 2000);
}
