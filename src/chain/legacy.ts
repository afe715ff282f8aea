// Chains written by NeuralRelay 1.2: a model wrote each file, and there is no journal.
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LIMITS } from '../protocol/limits.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { isRecord } from '../support/is-record.ts';
import { amountOf, type Fields, fieldsOf, textOf } from '../support/loose.ts';
import { readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';

interface LegacyFile {
  file: string;
  fields: Fields;
}

export interface LegacyHandoff extends LegacyFile {
  agent: string;
  /** Self-reported. */
  tokens: number | null;
}

export interface LegacyChain {
  id: string;
  startedAt: string | null;
  task: string;
  /** By the reviewer's word alone. A chain with no verdict is `incomplete`. */
  status: 'approved' | 'needs_attention' | 'incomplete';
  verdict: string | null;
  score: number | null;
  /** Self-reported. */
  tokens: number | null;
  handoffs: LegacyHandoff[];
  reworks: LegacyFile[];
  /** What is wrong with each file that was left out. */
  unreadable: string[];
}

const HANDOFF_FILE = /^\d+-(.+)\.json$/s;
const REWORK_FILE = /^rework-\d+\.json$/;

/** Undefined for a folder with no file of a chain. Throws a UserError where it has some, and none can be read. */
export function readLegacyChain(folder: string): LegacyChain | undefined {
  const names = readdirSync(folder)
    .filter((name) => HANDOFF_FILE.test(name) || REWORK_FILE.test(name))
    .toSorted((a, b) => numberIn(a) - numberIn(b) || a.length - b.length || (a < b ? -1 : 1));
  if (names.length === 0) return undefined;

  const unreadable: string[] = [];
  const files = names.flatMap((file) => {
    try {
      return { file, fields: readFields(join(folder, file)) };
    } catch (error) {
      unreadable.push(oneLine(`${file}: ${errorMessage(error).replace(`${join(folder, file)}: `, '')}`, 300));
      return [];
    }
  });
  if (files.length === 0) throw new UserError(`${folder} has no file that can be read. ${unreadable[0]}`);

  const handoffs = files.flatMap(({ file, fields }) => {
    const agent = HANDOFF_FILE.exec(file)?.[1];
    return agent === undefined ? [] : { file, fields, agent, tokens: amountOf(fields.tokens_used) };
  });
  const id = basename(folder);
  const reworks = files.filter(({ file }) => REWORK_FILE.test(file));
  return { id, startedAt: timeOfId(id), ...conclusions(handoffs), handoffs, reworks, unreadable };
}

function numberIn(name: string): number {
  return Number(/\d+/.exec(name)?.[0]);
}

function readFields(file: string): Fields {
  // Opening a pipe would wait for ever.
  if (!statSync(file).isFile()) throw new Error('It is not a file.');
  const value: unknown = JSON.parse(readText(file, { what: 'handoff', limitBytes: LIMITS.submissionBytes }));
  if (!isRecord(value)) throw new Error('It is not a JSON object.');
  return value;
}

export function legacyReview(handoffs: readonly LegacyHandoff[]): Fields {
  return fieldsOf(handoffs.findLast(({ fields }) => textOf(fields.verdict) !== '')?.fields);
}

function conclusions(
  handoffs: readonly LegacyHandoff[],
): Pick<LegacyChain, 'task' | 'status' | 'verdict' | 'score' | 'tokens'> {
  const review = legacyReview(handoffs);
  const verdict = oneLine(textOf(review.verdict), 40).toLowerCase().replace(/[ -]/g, '_') || null;
  const reviewed = verdict === 'approved' ? 'approved' : 'needs_attention';
  const counted = handoffs.flatMap(({ tokens }) => tokens ?? []);
  return {
    task: handoffs.map(({ fields }) => textOf(fields.task_summary)).find(Boolean) ?? '',
    status: verdict === null ? 'incomplete' : reviewed,
    verdict,
    score: scoreOf(review.quality_score),
    tokens:
      amountOf(review.total_tokens) ?? (counted.length > 0 ? counted.reduce((sum, tokens) => sum + tokens) : null),
  };
}

/** From 1 to 10, or null. */
export function scoreOf(value: unknown): number | null {
  const score = amountOf(value);
  return score !== null && score >= 1 && score <= 10 ? score : null;
}

/** An id is the local time at which its chain began. */
function timeOfId(id: string): string | null {
  const time = new Date(id.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6'));
  return Number.isNaN(time.getTime()) ? null : time.toISOString();
}
