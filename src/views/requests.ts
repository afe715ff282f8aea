// What the user gave or said beside the task, and what became of it.

import { isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { Claim } from '../protocol/claims.ts';
import type { Attachment, Said } from '../protocol/requests.ts';
import { STRENGTH_WORDS, strengthOf } from '../protocol/strength.ts';
import { oneLine } from '../support/text.ts';
import { list, nextSection, paragraph, section, suggest, toned } from './layout/compose.ts';
import type { Document, Item, Span } from './layout/document.ts';
import { picked } from './picked.ts';

/** `longest` cuts each text, for a screen. */
export function requestsSection(run: Run, longest = Number.POSITIVE_INFINITY): Document {
  const items = run.said.map((said): Item => {
    const claim = run.claims.find(({ id }) => id === said.claim);
    const overruled = run.claims.filter(({ twin }) => twin !== undefined && twin === said.claim);
    const notes = [
      said.asked ? `${said.stage} asked: ${said.asked}` : '',
      ...attachedWords(said.attachments),
      claim?.judgement?.note && !claim.verified ? `${claim.judgement.stage}: ${claim.judgement.note}` : '',
      ...overruled.flatMap(({ id, text, judgement }) => [
        `It overrules ${id} where they differ: ${text}`,
        judgement?.note?.replace(/^\W*overruled by U\d+\W*/i, '') ?? '',
      ]),
    ];
    return {
      mark: claim?.id,
      text: [oneLine(said.text, longest) || 'Files', ...fate(said, claim)],
      notes: notes.filter(Boolean).map((note) => oneLine(note, longest)),
    };
  });
  return section('From you', list([...attachedWords(run.attachments), ...items]));
}

export function attachedWords(attachments: readonly Attachment[]): string[] {
  return attachments.length > 0 ? [`Attached: ${attachments.map(({ name }) => oneLine(name)).join(', ')}`] : [];
}

function fate({ waiting }: Said, claim: Claim | undefined): Span[] {
  if (waiting) return [toned('warn', ' · no agent has had it yet')];
  if (claim === undefined) return [];
  if (claim.twin) return [toned('dim', ` · overruled by ${claim.twin}`)];
  if (claim.status === 'open') return [toned('warn', ' · not judged yet')];
  if (claim.status === 'fail') return [toned('bad', ' · not done')];
  return [toned(claim.verified ? 'good' : 'warn', ` · done, ${STRENGTH_WORDS[strengthOf(claim)]}`)];
}

export function requestsJson({ attachments, said }: Run): object {
  return {
    attachments,
    requests: said.map((one) => ({
      ...picked(one, 'as', 'text', 'at', 'attachments'),
      stage: one.stage ?? null,
      asked: one.asked || null,
      claim: one.claim ?? null,
      waiting: one.waiting ?? false,
    })),
  };
}

/** What `tell` answers. */
export function toldDocument({ id, status, stages, task, command }: Run): Document {
  const title = [`Run ${id} has your note`, toned('dim', ` · ${oneLine(task, 50)}`)];
  const stage = stages.at(-1);
  const who =
    stage?.progress.is === 'working'
      ? `${oneLine(stage.name)} gets it between two tool calls`
      : 'The next agent gets it';
  if (status === 'running') return section(title, [paragraph(`${who}, and so does every later stage.`)]);
  const why = isFinished(status) && command !== 'plan' ? 'one more cycle, to do it' : 'go on, with the note';
  const next =
    stage?.progress.is === 'awaiting_approval'
      ? suggest(`resume ${id} --approve`, 'go on, and give it to the later stages')
      : suggest(`resume ${id}`, why);
  return [...section(title, [paragraph('The run is not going, so the note waits.')]), ...nextSection([next])];
}
