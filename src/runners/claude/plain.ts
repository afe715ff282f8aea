// Claude Code as its user would run it unattended, with its own system prompt and tools, for `compare` to measure against.
import { basename } from 'node:path';
import { fenceAround } from '../fence/fence.ts';
import { PREFIX_VARIABLE } from './fencing.ts';
import { answerHook } from './guard.ts';
import { AS_STREAM, SANDBOX, withoutSession } from './invocation.ts';
import type { Conduct } from './runner.ts';

/** Only for a copy that has a git of its own. It takes no instructions, schema, tools or turn limit from a request. */
export const PLAIN_CONDUCT: Conduct = {
  args: ({ model, maxUsd, policy }, prefix) => [
    ...AS_STREAM,
    ...'--permission-mode acceptEdits --allowedTools Bash'.split(' '),
    '--model',
    model,
    ...(maxUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxUsd, 1e-6).toFixed(6)]),
    '--settings',
    JSON.stringify({ env: { [PREFIX_VARIABLE]: prefix }, ...(policy.level === 'sandbox' && { sandbox: SANDBOX }) }),
  ],
  // Its first answer ends the trial, so it may leave nothing to finish later. Our own plugin stays out of the way.
  env: (_, env) => ({ ...withoutSession(env), CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', NEURALRELAY_STAGE: '1' }),
  async fence(scope, env) {
    const fence = await fenceAround(scope, env);
    // An agent on its own uses `git stash` to try the old code.
    return fence && { ...fence, places: fence.places.filter(([path]) => basename(path) !== '.git') };
  },
  // The fence holds only commands, so the other tools are kept to the copy as a stage's are.
  answer: async (call, scope, listener) => (call.tool_name === 'Bash' ? {} : answerHook(call, scope, listener)),
};
