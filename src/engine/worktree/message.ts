// Commit messages. The task and the criteria are anyone's text, and a forge acts on some of what a commit says.

import { finalReview } from '../../chain/queries.ts';
import type { HaltStatus, Reason, Run } from '../../chain/run.ts';
import { type Claim, claimBlocks } from '../../protocol/claims.ts';
import type { CheckSummary } from '../../protocol/evidence.ts';
import { defused } from '../../protocol/github.ts';
import { countClaims, isUnproven, STRENGTH_WORDS, strengthOf, UNPROVEN } from '../../protocol/strength.ts';
import { fitted } from '../../support/bounds.ts';
import { oneLine } from '../../support/text.ts';
import { analystSummary, headlineFrom, headlineOf, publicTask } from './headline.ts';

const WIDTH = 72;
const REWORK = 'Rework: ';
const LONGEST_TEXT = 600;
const LONGEST_MESSAGE = 8000;
const SKIPS_CI = /[[*]+((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)[\]*]+/gi;

export function uncommittedMessage(id: string): string {
  return `Add uncommitted work\n\nThis was in the working tree when NeuralRelay run ${id}\nbegan. No agent wrote it.\n`;
}

export function commitMessage(run: Run, ending: { status: HaltStatus; reason: Reason | null }): string {
  const [subject, about] = run.worktree?.commit ? reworkOpening(run) : opening(run);
  const criteria = run.claims
    .filter(({ id }) => id.startsWith('AC'))
    .toSorted((a, b) => Number(claimBlocks(b)) - Number(claimBlocks(a)));
  const paragraphs = [
    [plain(subject)],
    subject.endsWith(oneLine(about).replace(/^#+ |\.$/g, '')) ? [] : wrapped(plain(about)),
    wrapped(standing(run, ending)),
    listed('Acceptance criteria:', criteria.map(criterionText)),
    listed('Checks:', (run.measured?.checks ?? []).map(checkText)),
    [`NeuralRelay-Run: ${run.id}`, `NeuralRelay-Status: ${ending.status}`],
  ];
  const parts = paragraphs.flatMap((lines) => defused(lines.join('\n')) || []);
  return `${fitted(parts, LONGEST_MESSAGE, `See: neuralrelay chain ${run.id}`).join('\n\n')}\n`;
}

/** The subject, and a fuller account where there is more to say. */
function opening(run: Run): [string, string] {
  const task = publicTask(run);
  const isOneLine = !task.trim().includes('\n');
  return [headlineOf(run, WIDTH), isOneLine ? task : analystSummary(run) || task];
}

function reworkOpening(run: Run): [string, string] {
  const { note = '', items = [] } = run.reworks.at(-1) ?? {};
  const room = WIDTH - REWORK.length;
  const asked = [note, ...items.map(({ description }) => description)].join(' ');
  return [REWORK + (headlineFrom([oneLine(note)], room) || headlineOf(run, room)), asked];
}

function standing(run: Run, { status, reason }: { status: HaltStatus; reason: Reason | null }): string {
  if (status === 'needs_attention') return `NEEDS ATTENTION: ${plain(reason?.message ?? 'Problems are still open.')}`;
  const score = finalReview(run)?.review?.score;
  const review = status === 'approved' ? `Approved in review${score ? `, ${score}/10` : ''}.` : 'Not reviewed.';
  return isUnproven(status, countClaims(run.claims)) ? `${review} ${UNPROVEN.toUpperCase()} by any test.` : review;
}

function criterionText({ id, text, status, ...grounds }: Claim): string {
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
