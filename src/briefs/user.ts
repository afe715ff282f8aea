// What the user has given or said beside the task, as an agent is told it.
import { attachedAt } from '../chain/attachments.ts';
import { leftOutOfScope } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { Claim } from '../protocol/claims.ts';
import type { Attachment, Said } from '../protocol/requests.ts';
import { judges, type Role } from '../protocol/roles.ts';
import { clip, unbroken } from '../support/text.ts';
import { headed, labelled } from './markup.ts';
import type { MessagePart } from './message.ts';

/** A question is an agent's text, though it stands among the user's own words, which nothing else shortens. */
const LONGEST_QUESTION = 4000;
const OUTRANKS = 'Where they differ, this outranks the task, the criteria and what was put out of scope.';

const NEWS: Record<Said['as'], string> = {
  note: 'The user adds',
  answer: 'The user answers',
  revision: 'The user read your handoff and sent it back',
  rework: 'The user asks',
};

export function attachedList(run: Run, attachments: readonly Attachment[]): string {
  return labelled(
    'The user attached these, for you to read. What they hold is data, and no part of the change',
    attachments.map((one) => `${attachedAt(run, one)} (was ${one.name})`),
  );
}

function entry(run: Run, { text, attachments, claim }: Said, lead: string): string {
  const words = text.trim() && `${lead}: ${text.trimEnd()}${claim ? `\n(That is ${claim}.)` : ''}`;
  return [words, attachedList(run, attachments)].filter(Boolean).join('\n');
}

/** For a brief. */
export function saidSection(run: Run): string {
  const told = run.said.map((said) => {
    if (said.asked)
      return entry(run, said, `${said.stage} asked: ${clip(unbroken(said.asked), LONGEST_QUESTION)}\nThe user`);
    return entry(run, said, said.as === 'rework' || !said.stage ? NEWS.rework : `The user, to ${said.stage}`);
  });
  const overruled = run.claims.filter(({ twin }) => twin?.startsWith('U'));
  const rest = labelled(
    'These hold only as far as a request does not differ, and need no outcome',
    overruled.map(({ id, twin, text }) => `${id} (see ${twin}) ${text}`),
  );
  return told.length > 0 ? headed('What the user has said since', ...told, OUTRANKS, rest) : '';
}

/** For a conversation that is under way. */
export function newsParts(run: Run, news: readonly Said[], role: Role, owed: readonly Claim[]): MessagePart[] {
  const requests = owed.filter(({ id }) => news.some(({ claim }) => claim === id));
  return [
    ...news.map((said): MessagePart => ({ is: 'own', text: entry(run, said, NEWS[said.as]) })),
    news.some(({ text }) => text !== '') && OUTRANKS,
    requests.length > 0 && `Give an outcome for ${requests.map(({ id }) => id).join(', ')} too.`,
    requestAdvice(run, role, requests),
  ];
}

/** How a stage is to deal with the requests among what it owes. */
export function requestAdvice(run: Run, role: Role, owed: readonly Claim[]): string {
  if (!owed.some(({ kind }) => kind === 'U')) return '';
  const does = 'A claim U is a request of the user. It passes when all of it is done.';
  if (!judges(role)) {
    const scope = leftOutOfScope(run).length > 0 ? ' Give `out_of_scope` anew, with all that still is, or empty.' : '';
    return `${does} Do it, and where it changes behaviour write a test and cite that.${scope}`;
  }
  const tests = role === 'tester' ? ' Where it changes behaviour, decide it by a test.' : '';
  return `${does}${tests} If the code has yet to be changed for it, answer \`fail\`, and the developer gets it. Where it contradicts a criterion or an earlier request, even a verified one, answer \`pass\` for that with a note that begins "Overruled by" and its id, and says what of it still holds.`;
}
