// Does what the user asked for on a run's page, by the command that does it in a terminal.

import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { asItStands } from '../../engine/as-it-stands.ts';
import { repositoryOf } from '../../engine/locks.ts';
import { tellRun } from '../../engine/tell.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { orUndefined } from '../../support/errors.ts';
import { clip } from '../../support/text.ts';
import { ACTIONS, controlsOf } from '../../views/actions.ts';
import type { ActionAnswer } from '../api.ts';
import { badRequest, HttpError } from '../http-error.ts';
import { runOwnCommand } from './own-command.ts';
import { lineNow } from './review.ts';
import type { FoundRun } from './source.ts';

const LONGEST_QUOTE = 200;
/** What every system takes on a command line. */
const LONGEST_VALUE = 30_000;

const words = z
  .string()
  .refine((text) => !text.includes('\0'), 'It has a null character')
  .refine((text) => Buffer.byteLength(text) <= LIMITS.taskBytes, `It is over the limit of ${LIMITS.taskBytes} bytes`);

const comment = z.object({
  path: words,
  line: z.int(),
  removed: z.boolean(),
  text: z.string(),
  blob: z.string().optional(),
  comment: words,
});

const order = z.object({
  action: z.enum(ACTIONS),
  as_of: z.string(),
  text: words.default(''),
  allow: z.array(z.string()).default([]),
  comments: z.array(comment).default([]),
  dry_run: z.boolean().default(false),
});
type Order = z.infer<typeof order>;

export function readOrder(body: unknown): Order {
  const { data, error } = order.safeParse(body);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}.`);
  throw badRequest(problems.slice(0, 3).join(' '));
}

export async function carryOut({ run: opened, store }: FoundRun, asked: Order): Promise<ActionAnswer> {
  const run = await asItStands(opened, store);
  const { as_of, offers, rules } = controlsOf(run);
  const isOffered =
    offers.some(({ action }) => action === asked.action) && asked.allow.every((one) => rules.includes(one));
  if (as_of !== asked.as_of || !isOffered)
    throw new HttpError(409, 'moved_on', 'The run has moved on, so nothing was done. Look at it again.');
  if (asked.dry_run && (asked.comments.length > 0 || !['undo', 'commit'].includes(asked.action)))
    throw badRequest('dry_run is for undo and commit, with no comments.');
  if (asked.action !== 'tell' && asked.text.length > LONGEST_VALUE)
    throw badRequest(`The text is over ${LONGEST_VALUE} characters. Give it with \`neuralrelay tell\`.`);

  // Not by the command, which would attach an image that an agent's line names.
  const notes = await Promise.all(asked.comments.map(async (one) => ({ text: await noteFor(one, run, store) })));
  const unsent = notes.filter(({ text }) => !isPending(run, text));
  if (unsent.length > 0) tellRun(store, run.id, unsent);
  if (asked.action === 'tell' && notes.length > 0 && asked.text.trim() === '') return { done: true, said: '' };

  const args = argumentsFor(run.id, asked);
  const { ok, stdout, stderr } = await runOwnCommand(store.root, args, asked.action === 'tell' ? asked.text : '');
  const said = (...parts: (string | null | undefined)[]): string =>
    stripVTControlCharacters(parts.filter(Boolean).join('\n')).trim();
  if (!args.includes('--json')) return { done: ok, said: said(stderr, stdout) };
  // A run's exit code tells how it stands, and not whether the command was carried out.
  const result = orUndefined(() => JSON.parse(stdout) as { id?: string; pull_request?: Record<string, string | null> });
  const { url, error } = (asked.action === 'pr' && result?.pull_request) || {};
  return { done: result?.id !== undefined && !error, said: said(stderr, error ?? url) };
}

/** The user's text is joined to its flag, or goes by standard input, so it is never read as a flag. */
function argumentsFor(id: string, { action, text, allow, dry_run }: Order): string[] {
  const resume = (...flags: string[]): string[] => ['resume', id, ...flags, '--detach', '--json'];
  const isBlank = text.trim() === '';
  switch (action) {
    case 'tell':
      return ['tell', id, '--note-file=-', '--json'];
    case 'stop':
      return ['stop', id, '--json'];
    case 'undo':
      return ['undo', id, dry_run ? '--dry-run' : '--yes'];
    case 'commit':
      return ['commit', id, ...(isBlank ? [] : [`--message=${text}`]), ...(dry_run ? ['--dry-run'] : [])];
    case 'resume':
      return resume();
    case 'approve':
    case 'wait':
    case 'pr':
      return resume(`--${action}`);
    case 'answer':
      return resume(
        ...(isBlank && allow.length > 0 ? [] : [`--answer=${text}`]),
        ...allow.map((rule) => `--allow=${rule}`),
      );
    case 'budget':
    case 'model':
    case 'rework':
      return resume(`--${action}=${text.trim()}`);
  }
}

async function noteFor(one: z.infer<typeof comment>, run: Run, store: ChainStore): Promise<string> {
  const line = one.removed ? undefined : await lineNow(await repositoryOf(store), run.tree, one);
  const where = line ? `:${line}` : `, at a line that ${one.removed ? 'was removed' : 'has since changed'}`;
  return `${one.path}${where}: ${one.comment.trim()}\n(That line is ${JSON.stringify(clip(one.text.trim(), LONGEST_QUOTE))}.)`;
}

/** A page that got no answer still has its drafts, and sends them again. */
function isPending({ said, claims }: Run, text: string): boolean {
  const isOpen = (claim: string | undefined): boolean =>
    claims.some(({ id, status }) => id === claim && status === 'open');
  return said.some((one) => one.text === text && (one.waiting || isOpen(one.claim)));
}
