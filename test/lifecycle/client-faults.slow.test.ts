// What the real client does when its service fails, and what the runner makes of that.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Activity } from '../../src/protocol/conversation.ts';
import { sumUsage } from '../../src/protocol/usage.ts';
import { claudeRunner } from '../../src/runners/claude/runner.ts';
import type { AgentRequest } from '../../src/runners/runner.ts';
import { folderWith } from '../support/project.ts';
import { type Response, startScriptedApi } from '../support/scripted-api.ts';
import { sealedEnv } from '../support/sealed.ts';
import {
  BAD_KEY,
  BAD_REQUEST,
  NO_CREDIT,
  OVERLOADED,
  RATE_LIMITED,
  TOO_LONG,
  UNKNOWN_MODEL,
} from './support/api-faults.ts';

const SUBMIT: Response = { calls: [{ tool: 'StructuredOutput', input: { done: true } }] };
const SUBMITTED = { kind: 'submission', submission: { done: true } };
const LIST: Response = { calls: [{ tool: 'Bash', input: { command: 'ls' } }] };
const ONE_RETRY = { CLAUDE_CODE_MAX_RETRIES: '1' };

/** The API gives `responses` in turn, and the last one from then on. With none, it is closed. */
async function send(responses: Response[], env: NodeJS.ProcessEnv = {}) {
  const api = await startScriptedApi(() => responses[Math.min(api.requests.length, responses.length) - 1] ?? {});
  if (responses.length === 0) await api.close();
  else onTestFinished(() => api.close());
  const root = folderWith({ 'instructions.md': 'Submit.' });
  const request: AgentRequest = {
    conversation: { id: randomUUID(), isNew: true },
    message: 'Go.',
    instructionsFile: join(root, 'instructions.md'),
    schema: { type: 'object', properties: { done: { type: 'boolean' } } },
    model: 'sonnet',
    maxTurns: 10,
    root,
    policy: {
      tools: ['Bash'],
      deniedUses: [],
      writes: true,
      level: 'shell',
      checkCommands: [],
      allow: [],
      protectedPaths: [],
    },
    commandTimeout: { usualMs: 60_000, maxMs: 60_000 },
    transcriptFile: join(root, 'transcript.jsonl'),
  };
  const activities: Activity[] = [];
  const listener = { onActivity: (activity: Activity) => void activities.push(activity), onOutput() {}, onRead() {} };
  const runner = claudeRunner(sealedEnv({ ...api.env, ...env }), root);
  const ending = await runner.send(request, listener, new AbortController().signal);
  const details = activities.flatMap((activity) => (activity.type === 'phase_changed' && activity.detail) || []);
  return { ...ending, api, activities, details, recalled: runner.recall?.(request) };
}

test.each<[string, string, Response]>([
  ['no credit', 'billing', NO_CREDIT],
  ['an unknown model', 'model_not_found', UNKNOWN_MODEL],
  ['a long retry-after', 'quota', RATE_LIMITED],
  ['a malformed request', 'request_rejected', BAD_REQUEST],
  ['a brief that is too long', 'context_full', TOO_LONG],
])('%s is %s, with no waiting', async (_, kind, response) => {
  const { reply, details } = await send([response]);
  expect(reply).toMatchObject({ fault: { kind } });
  expect(details).toEqual([]);
});

test('a bad key is given up on, where the client would try ten times more', async () => {
  const { reply, api } = await send([BAD_KEY]);
  expect(reply).toMatchObject({ fault: { kind: 'authentication' } });
  expect(api.requests.length).toBeLessThanOrEqual(3);
});

test('an overload is retried visibly', async () => {
  const { reply, details } = await send([OVERLOADED, SUBMIT]);
  expect(reply).toEqual(SUBMITTED);
  expect(details).toEqual([expect.stringContaining('overloaded (529), try 1 of 10')]);
});

test('a refused connection is retried visibly, and then given up on', async () => {
  const { reply, details } = await send([], ONE_RETRY);
  expect(reply).toMatchObject({ fault: { kind: 'service_unavailable' } });
  expect(details).toEqual([expect.stringContaining('the connection failed, try 1 of 1')]);
});

test('a stream that is dropped before any content is retried', async () => {
  expect((await send([{ breaks: 'drop' }, SUBMIT])).reply).toEqual(SUBMITTED);
});

test('a stream that is dropped after a tool call is counted, and can be recalled as it was heard', async () => {
  const { reply, activities, api, recalled, reported } = await send([{ ...LIST, breaks: 'drop-late' }, SUBMIT]);
  expect(reply).toEqual(SUBMITTED);
  const streamed = sumUsage(
    activities.flatMap((activity) => (activity.type === 'tokens_billed' ? activity.usage : [])),
  );
  expect(streamed.input_tokens).toBe(api.billed.input_tokens);
  expect(recalled).toMatchObject({ activities, reported });
});

test('the client summarises a conversation that is nearly full, which is shown and counted', async () => {
  const nearlyFull = { ...LIST, tokens: { input_tokens: 990_000 } };
  const { reply, details, reported, api } = await send([
    LIST,
    nearlyFull,
    { say: '<summary>Listed.</summary>' },
    SUBMIT,
  ]);
  expect(reply).toEqual(SUBMITTED);
  expect(details).toEqual(['summarising a long conversation']);
  expect(reported?.input_tokens).toBe(api.billed.input_tokens);
});

test('a conversation that is too long even to summarise is context_full', async () => {
  const { reply, details } = await send([LIST, LIST, TOO_LONG]);
  expect(reply).toMatchObject({ fault: { kind: 'context_full' } });
  expect(details).toEqual(['summarising a long conversation']);
});
