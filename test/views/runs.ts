// Journals written by hand, for views that need a run in one exact state.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EventBody, RunEvent } from '../../src/chain/events.ts';
import { foldJournal } from '../../src/chain/fold.ts';
import type { HaltStatus, Run } from '../../src/chain/run.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { ownIdentity } from '../../src/processes/identity.ts';
import type { Claim } from '../../src/protocol/claims.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { scratchFolder } from '../support/project.ts';

export const ID = '20260301-120000';
export const START = Date.parse('2026-03-01T12:00:00Z');
export const PLAIN = { width: 80, colour: false };

const empty = scratchFolder();
const PLAN = loadPlan({ root: empty, cwd: empty });

export function opening(fields: object = {}): EventBody {
  const identity = { format: 1, version: '2.0.0', id: ID, process: ownIdentity() };
  return {
    type: 'run_started',
    ...identity,
    task: 'Add double(n)',
    command: 'start',
    plan: PLAN,
    history: [],
    base: 'base',
    ...fields,
  };
}

/** A second apart. */
export function timed(...bodies: EventBody[]): RunEvent[] {
  return bodies.map((body, index) => ({ ...body, at: new Date(START + index * 1000).toISOString() }));
}

export function runAfter(...bodies: EventBody[]): Run {
  return foldJournal(timed(opening(), ...bodies));
}

export function begin(position: number): EventBody[] {
  return [
    { type: 'stage_started', position, model: 'opus' },
    { type: 'message_sent', message: { kind: 'brief' }, conversation: 'c', file: 'brief.md' },
  ];
}

export function billed(input_tokens: number, cost_usd: number): EventBody {
  return { type: 'tokens_billed', model: 'opus', usage: { ...NO_USAGE, input_tokens, cost_usd }, newRequest: true };
}

export function finish(handoff: Record<string, unknown>, claims: Claim[] = [], needsApproval = false): EventBody {
  const result = { file: '01.json', handoff, keyContext: [], measurement: '', ownTests: [], needsApproval };
  return { type: 'stage_finished', result, claims, findings: [] };
}

export function halt(status: HaltStatus, code?: string, message = 'Because.'): EventBody {
  return { type: 'run_halted', status, reason: code ? { code, message } : null };
}

export function claim(id: string, fields: Partial<Claim> = {}): Claim {
  const kind = id.replace(/\d/g, '') as Claim['kind'];
  return {
    id,
    kind,
    text: `Text of ${id}`,
    stage: 'testing',
    raisedIn: 0,
    status: 'open',
    verified: false,
    tests: [],
    missingTests: [],
    ...fields,
  };
}

export function journalText(...bodies: EventBody[]): string {
  return timed(...bodies)
    .map((event) => `${JSON.stringify(event)}\n`)
    .join('');
}

/** Returns the chain's folder. */
export function writeChain(root: string, id: string, files: Record<string, string | Buffer>): string {
  const folder = join(root, '.neuralrelay/handoffs', id);
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
