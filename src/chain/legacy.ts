// Converts a chain of NeuralRelay 1.2, where a model wrote each file and there is no journal, to a self-reported run.
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Claim } from '../protocol/claims.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Settings, Stage } from '../protocol/plan.ts';
import { sum } from '../support/collections.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { amountOf, type Fields, fieldsOf, isRecord, listOf, scoreOf, textOf } from '../support/loose.ts';
import { readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';
import { newRun } from './fold.ts';
import { newStage } from './fold-stage.ts';
import type { Run, StageRun } from './run.ts';

interface ChainFile {
  file: string;
  fields: Fields;
}

const HANDOFF_FILE = /^\d+-(.+)\.json$/s;
const REWORK_FILE = /^rework-\d+\.json$/;

const NO_SETTINGS: Settings = {
  maxReworkCycles: 0,
  strictHandoffs: false,
  handoffDir: '',
  tokenTracking: true,
  briefs: 'full',
  permissions: 'checks',
  allow: [],
  stallTimeoutMs: 0,
  stageTimeoutMs: 0,
  budgetUsd: null,
  prices: {},
};

/** Undefined for a folder with no file of a chain. Throws a UserError where it has some, and none can be read. */
export function readLegacyChain(folder: string): Run | undefined {
  const { files, unreadable } = readFiles(folder);
  if (files.length === 0 && unreadable.length === 0) return undefined;
  if (files.length === 0) throw new UserError(`${folder} has no file that can be read. ${unreadable[0]}`);

  const handoffs = files.filter(({ file }) => HANDOFF_FILE.test(file));
  const review = handoffs.findLast(({ fields }) => textOf(fields.verdict) !== '')?.fields ?? {};
  const verdict = oneLine(textOf(review.verdict), 40).toLowerCase().replace(/[ -]/g, '_') || null;
  const reviewed = verdict === 'approved' ? 'approved' : 'needs_attention';
  const stageTokens = handoffs.map(({ fields }) => amountOf(fields.tokens_used));
  const counted = stageTokens.filter((tokens) => tokens !== null);
  const run = newRun({
    id: basename(folder),
    task: handoffs.map(({ fields }) => textOf(fields.task_summary)).find(Boolean) ?? '',
    at: startOf(folder),
    command: 'start',
    plan: { source: '', stages: handoffs.map(plannedStage), settings: NO_SETTINGS, checks: [], protocol: '' },
    history: [],
    base: '',
    process: { pid: 0, started: '', host: '' },
  });
  return {
    ...run,
    // Never `approved`, which to the rest of the program means verified.
    status: 'stopped',
    stages: handoffs.map((handoff, position) => stageOf(run, handoff, position)),
    claims: propertyClaims(handoffs),
    selfReported: {
      status: verdict === null ? 'incomplete' : reviewed,
      verdict,
      score: scoreOf(review.quality_score),
      review,
      tokens: amountOf(review.total_tokens) ?? (counted.length > 0 ? sum(counted) : null),
      stageTokens,
      reworks: files
        .filter(({ file }) => REWORK_FILE.test(file))
        .map(({ file, fields }) => ({ cycle: numberIn(file), fields })),
      unreadable,
    },
  };
}

function readFiles(folder: string): { files: ChainFile[]; unreadable: string[] } {
  const unreadable: string[] = [];
  const files = readdirSync(folder)
    .filter((name) => HANDOFF_FILE.test(name) || REWORK_FILE.test(name))
    .toSorted((a, b) => numberIn(a) - numberIn(b) || a.length - b.length || (a < b ? -1 : 1))
    .flatMap((file) => {
      try {
        return { file, fields: readFields(join(folder, file)) };
      } catch (error) {
        unreadable.push(oneLine(`${file}: ${errorMessage(error).replace(`${join(folder, file)}: `, '')}`, 300));
        return [];
      }
    });
  return { files, unreadable };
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

/** An id is the local time at which its chain began. The folder's time stands in for one that is no real time. */
function startOf(folder: string): string {
  const time = new Date(basename(folder).replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6'));
  return (Number.isNaN(time.getTime()) ? statSync(folder).mtime : time).toISOString();
}

/** Each handoff counts as a note, so that no field of one is trusted to have its type. */
function plannedStage({ file }: ChainFile): Stage {
  const agent = file.replace(HANDOFF_FILE, '$1');
  const unknown = { instructions: '', model: '', tools: [], deniedUses: [], maxTurns: 0, approval: false };
  return { name: agent, agent, routing: 'fixed', runner: 'external', handoff: { type: 'note' }, ...unknown };
}

function stageOf(run: Run, { file, fields }: ChainFile, position: number): StageRun {
  return {
    ...newStage(run, { type: 'stage_started', position, model: '', at: run.startedAt }),
    progress: { is: 'done' },
    result: { file, handoff: fields, keyContext: [], measurement: '', ownTests: [], needsApproval: false },
  };
}

function propertyClaims(handoffs: readonly ChainFile[]): Claim[] {
  const raisedIn = handoffs.findLastIndex(({ fields }) => fields.property_verification);
  const judged = fieldsOf(handoffs[raisedIn]?.fields.property_verification);
  const statuses = { confirmed: 'pass', falsified: 'fail', inconclusive: 'open' } as const;
  const unverified = { stage: '', raisedIn, verified: false, tests: [], missingTests: [] };
  return Object.entries(statuses)
    .flatMap(([name, status]) => listOf(judged[name]).map((property) => ({ text: textOf(property), status })))
    .map((claim, index) => ({ id: `P${index + 1}`, kind: 'P', ...claim, ...unverified }));
}
