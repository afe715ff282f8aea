// A PreToolUse hook. Permission rules match only the start of a command, and the user's own allow rules would let a
// read-only stage write. A hook's denial comes before both, and its approval gives way to any deny or ask rule.
import { readFileSync } from 'node:fs';
import { isAllowed } from '../policy/approvals.ts';
import { commandRefusal, filesChangedBy } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { Scope } from '../runner.ts';

/** Undefined leaves the line to Claude Code. */
function decide(line: string, scope: Scope): object | undefined {
  const reason = commandRefusal(line, scope);
  if (reason) return { permissionDecision: 'deny', permissionDecisionReason: reason };
  // An approval would skip the client's own checks, of dangerous commands and of the files that a line changes.
  if (allowsAnyCommand(scope.policy) || filesChangedBy(line).length > 0) return undefined;
  return isAllowed(line, scope) ? { permissionDecision: 'allow' } : undefined;
}

const call = JSON.parse(readFileSync(0, 'utf8')) as { tool_input?: { command?: string } };
const decision = decide(call.tool_input?.command ?? '', JSON.parse(process.env.NEURALRELAY_GUARD ?? '') as Scope);
if (decision)
  process.stdout.write(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } }));
