// Commit messages. The task and the criteria are anyone's text, and a forge acts on some of what a commit says.

import { finalReview, usersRework } from '../../chain/queries.ts';
import type { HaltStatus, Reason, Run } from '../../chain/run.ts';
import { type Claim, claimBlocks } from '../../protocol/claims.ts';
import type { CheckSummary } from '../../protocol/evidence.ts';
import { defused } from '../../protocol/github.ts';
import { countClaims, isUnproven, STRENGTH_WORDS, strengthOf, UNPROVEN } from '../../protocol/strength.ts';
import { fitted } from '../../support/bounds.ts';
import { unique } from '../../support/collections.ts';
import { oneLine } from '../../support/text.ts';
import { analystSummary, developersSubject, headlineOf, imperativeIn, publicTask } from './headline.ts';

const WIDTH = 72;
const REWORK = 'Rework: ';
const LONGEST_TEXT = 600;
const LONGEST_MESSAGE = 8000;
const SKIPS_CI = /[[*]+((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)[\]*]+/gi;

export function trailerOf(id: string): string {
  return `NeuralRelay-Run: ${id}`;
}

export function uncommittedMessage(id: string): string {
  return `Add uncommitted work\n\nThis was in the working tree when NeuralRelay run ${id}\nbegan. No agent wrote it.\n`;
}

export function commitMessage(
  run: Run,
  ending: { status: HaltStatus; reason: Reason | null },
  followsCommit = Boolean(run.worktree?.commit),
): string {
  const [subject, about] = [subjectOf(run, followsCommit), aboutOf(run, followsCommit)];
  const criteria = run.claims
    // A note that is settled by a word may be about anything, such as how to work, and is not for the history.
    .filter((claim) => claim.kind === 'AC' || (claim.kind === 'U' && (claim.verified || claimBlocks(claim))))
    .toSorted((a, b) => Number(claimBlocks(b)) - Number(claimBlocks(a)));
  const unfixed = run.claims.filter(({ kind, status }) => kind === 'B' && status === 'fail');
  const paragraphs = [
    [subject],
    subject.toLowerCase().includes(oneLine(about.toLowerCase()).replace(/^#+ |\.$/g, '')) ? [] : wrapped(plain(about)),
    wrapped(standing(run, ending)),
    listed(
      'Found wrong, and not fixed:',
      unfixed.map(({ id, severity, text }) => `${id} (${severity}) ${text}`),
    ),
    listed('Acceptance criteria:', criteria.map(criterionText)),
    listed('Checks:', (run.measured?.checks ?? []).map(checkText)),
    [trailerOf(run.id), `NeuralRelay-Status: ${ending.status}`],
  ];
  const parts = paragraphs.flatMap((lines) => defused(lines.join('\n')) || []);
  return `${fitted(parts, LONGEST_MESSAGE, `See: neuralrelay chain ${run.id}`).join('\n\n')}\n`;
}

/** `followsCommit` where the run's first work has a commit already, so that this one is for its rework. */
export function subjectOf(run: Run, followsCommit = false): string {
  if (!followsCommit) return plain(headlineOf(run, WIDTH));
  const { note: given, items = [], cycle = 0 } = usersRework(run) ?? {};
  const note = oneLine(given || (items.find(({ id }) => /^U\d/.test(id))?.description ?? ''), LONGEST_TEXT);
  const described = cycle > 0 ? developersSubject(run, cycle, WIDTH) : undefined;
  return plain(described ?? imperativeIn([note], WIDTH) ?? REWORK + headlineOf(run, WIDTH - REWORK.length));
}

/** A fuller account than the subject. */
function aboutOf(run: Run, followsCommit: boolean): string {
  const { note = '', items = [] } = usersRework(run) ?? {};
  if (followsCommit) return unique([oneLine(note), ...items.map(({ description }) => oneLine(description))]).join(' ');
  const task = publicTask(run);
  return task.trim().includes('\n') ? analystSummary(run) || task : task;
}

function standing(run: Run, { status, reason }: { status: HaltStatus; reason: Reason | null }): string {
  if (status === 'needs_attention') return `NEEDS ATTENTION: ${plain(reason?.message ?? 'Problems are still open.')}`;
  const score = finalReview(run)?.review?.score;
  const review = status === 'approved' ? `Approved in review${score ? `, ${score}/10` : ''}.` : 'Not reviewed.';
  return isUnproven(status, countClaims(run.claims)) ? `${review} ${UNPROVEN.toUpperCase()} by any test.` : review;
}

function criterionText({ id, text, status, twin, ...grounds }: Claim): string {
  if (twin) return `${id} (but see ${twin}) ${text}`;
  const pass = `pass, ${STRENGTH_WORDS[strengthOf(grounds)]}`;
  return `${id} (${status === 'pass' ? pass : status}) ${text}`;
}

function checkText({ check, outcome, counts }: CheckSummary): string {
  const tally = counts ? ` (${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped)` : '';
  return `${check.name}: ${outcome.replace('_', ' ')}${tally}`;
}

function plain(text: string): string {
  return oneLine(text, LONGEST_TEXT).replace(SKIPS_CI, '($1)');
}

function listed(heading: string, items: string[]): string[] {
  const lines = items.flatMap((item) =>
    wrapped(plain(item), WIDTH - 2).map((line, at) => (at === 0 ? '- ' : '  ') + line),
  );
  return lines.length > 0 ? [heading, ...lines] : [];
}

function wrapped(text: string, width = WIDTH): string[] {
  return text.match(new RegExp(String.raw`\S.{0,${width - 1}}(?= |$)|\S+`, 'g')) ?? [];
}
