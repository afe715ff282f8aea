// A PreToolUse hook. Permission rules match only the start of a command, and the user's own allow rules would let a
// read-only stage write. A hook's denial comes before both.
import { readFileSync } from 'node:fs';
import { forbidden, type GuardPolicy } from '../shell/judge.ts';

const call = JSON.parse(readFileSync(0, 'utf8')) as { tool_input?: { command?: string } };
const policy = JSON.parse(process.env.NEURALRELAY_GUARD ?? '') as GuardPolicy;
const reason = forbidden(call.tool_input?.command ?? '', policy);
if (reason !== undefined) {
  const decision = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason };
  process.stdout.write(JSON.stringify({ hookSpecificOutput: decision }));
}
