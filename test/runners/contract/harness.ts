// Drives one runner directly, as the engine would, with a scripted agent behind its real client.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Activity, FaultKind } from '../../../src/protocol/conversation.ts';
import { handoffSchema, submissionSchema } from '../../../src/protocol/json-schemas.ts';
import type { Usage } from '../../../src/protocol/usage.ts';
import type { AgentRequest, Ending, Listener, Policy, Runner } from '../../../src/runners/runner.ts';
import { type Cast, type Cue, inTurn, type Move, type Player } from '../../support/cast.ts';
import { folderWith, repositoryWith } from '../../support/project.ts';

export type Tokens = Omit<Usage, 'cost_usd'>;

/** A runner whose real client talks to a scripted API. */
export interface Connection {
  runner: Runner;
  /** The client's, with a scratch home. */
  env: NodeJS.ProcessEnv;
  /** One for each request of a stage. */
  cues: Cue[];
  /** What the API has billed for the stage's requests. */
  billed(): Tokens;
  close(): Promise<void>;
}

/** All that the contract needs to know about a runner. */
export interface Harness {
  model: string;
  /** `lax` are folders in which the user's own settings for the client let any call write. */
  connect(root: string, cast: Cast, lax?: string[]): Promise<Connection>;
  /** For each fault that the runner must name, what its service answers. */
  refusals: Record<'authentication' | 'billing' | 'quota', Move> & Partial<Record<FaultKind, Move>>;
}

export const BRIEF = 'Pipeline: work (you).\n\nDo the work.';
export const NOTE = { handoff: { summary: 'It is done.', findings: ['One thing.'] } };

export const WRITER: Policy = {
  tools: ['Read', 'Edit', 'Write', 'Bash'],
  deniedUses: [],
  writes: true,
  level: 'checks',
  checkCommands: ['node check.js'],
  allow: [],
  protectedPaths: ['.neuralrelay/', 'neuralrelay.yaml'],
};
export const READER: Policy = { ...WRITER, tools: ['Read', 'Bash'], writes: false };

export interface Trial extends Connection {
  root: string;
  activities: Activity[];
  stop: AbortController;
  beforeWrite: Listener['beforeWrite'];
  /** The first message is the brief, and each later one goes to the same conversation. */
  send(changes?: Partial<AgentRequest>): Promise<Ending>;
}

export async function openTrial(
  harness: Omit<Harness, 'refusals'>,
  moves: (Move | Player)[],
  root = repositoryWith({ 'a.txt': 'one\n', 'neuralrelay.yaml': 'checks: none\n' }),
  lax?: string[],
): Promise<Trial> {
  const connection = await harness.connect(root, { work: inTurn(...moves) }, lax);
  const chain = folderWith({ 'instructions.md': 'You are a careful engineer.' });
  const id = randomUUID();
  let sent = 0;
  const trial: Trial = {
    ...connection,
    root,
    activities: [],
    stop: new AbortController(),
    async beforeWrite() {},
    send(changes) {
      sent += 1;
      const request: AgentRequest = {
        stage: 'work',
        conversation: { id, isNew: sent === 1 },
        message: sent === 1 ? BRIEF : 'Go on.',
        instructionsFile: join(chain, 'instructions.md'),
        schema: submissionSchema({ type: 'note' }, true, ['outcomes', 'test_changes', 'key_context', 'blocked']),
        handoffSchema: handoffSchema({ type: 'note' }),
        model: harness.model,
        prices: {},
        maxTurns: 10,
        root,
        policy: WRITER,
        commandTimeout: { usualMs: 600_000, maxMs: 600_000 },
        transcriptFile: join(chain, `${sent}.jsonl`),
        ...changes,
      };
      const listener = {
        onActivity: (activity: Activity) => void trial.activities.push(activity),
        onOutput() {},
        onRead() {},
        beforeWrite: trial.beforeWrite,
      };
      return trial.runner.send(request, listener, trial.stop.signal);
    },
  };
  onTestFinished(async () => {
    trial.stop.abort();
    await connection.close();
  });
  return trial;
}

export function activitiesOf<Type extends Activity['type']>(
  trial: Trial,
  type: Type,
): Extract<Activity, { type: Type }>[] {
  return trial.activities.filter((activity): activity is Extract<Activity, { type: Type }> => activity.type === type);
}
