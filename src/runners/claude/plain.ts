// Claude Code as its user would run it unattended, with its own system prompt and tools, for `compare` to measure against.
import { basename } from 'node:path';
import { fenceAround } from '../fence/fence.ts';
import { PREFIX_VARIABLE } from './fencing.ts';
import { answerHook } from './guard.ts';
import { AS_STREAM, modelArguments, sandboxFor, stageSession } from './invocation.ts';
import type { Conduct } from './runner.ts';

/** Only for a copy that has a git of its own. It takes no instructions, schema, tools or turn limit from a request. */
export const PLAIN_CONDUCT: Conduct = {
  args: (request, prefix) => [
    ...AS_STREAM,
    ...'--permission-mode acceptEdits --allowedTools Bash'.split(' '),
    ...modelArguments(request),
    '--settings',
    JSON.stringify({ env: { [PREFIX_VARIABLE]: prefix }, sandbox: sandboxFor(request.policy) }),
  ],
  env: (_, env) => stageSession(env),
  async fence(scope, env) {
    const fence = await fenceAround(scope, env);
    // An agent on its own uses `git stash` to try the old code.
    return fence && { ...fence, places: fence.places.filter(([path]) => basename(path) !== '.git') };
  },
  // The fence holds only commands, so the file tools are kept to the copy as a stage's are.
  answer: async (call, scope, listener) =>
    /^(Bash$|mcp__)/.test(call.tool_name) ? {} : answerHook(call, scope, listener),
};
