// The arguments and environment of one `claude` process.
import { toolName } from '../../protocol/roles.ts';
import { unique } from '../../support/collections.ts';
import { withPrograms } from '../both.ts';
import { allowRules } from '../policy/rules.ts';
import type { AgentRequest, Policy } from '../runner.ts';
import { PREFIX_VARIABLE } from './fencing.ts';

export const AS_STREAM =
  '-p --output-format stream-json --input-format stream-json --verbose --include-partial-messages'.split(' ');
export const NO_MCP = '--strict-mcp-config';
/** Where a company has a managed-mcp.json, the client exits with these words rather than leave its servers out. */
export const MCP_IS_MANAGED = /--strict-mcp-config when an enterprise MCP config/;

export const SANDBOX = {
  enabled: true,
  failIfUnavailable: true,
  autoAllowBashIfSandboxed: true,
  allowUnsandboxedCommands: false,
};

export function sandboxFor({ level }: Policy): object | undefined {
  return level === 'sandbox' ? SANDBOX : undefined;
}

export function isMcp(tool: string): boolean {
  return tool.startsWith('mcp__');
}

export function modelArguments({ model, maxUsd }: AgentRequest): string[] {
  return ['--model', model, ...(maxUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxUsd, 1e-6).toFixed(6)])];
}

/** `prefix` is the program that runs each command. */
export function claudeArguments(request: AgentRequest, prefix: string | undefined): string[] {
  const { conversation, policy } = request;
  const tools = unique(policy.tools.map(toolName));
  return [
    AS_STREAM,
    tools.some(isMcp) ? [] : [NO_MCP],
    [conversation.isNew ? '--session-id' : '--resume', conversation.id],
    modelArguments(request),
    request.effort ? ['--effort', request.effort] : [],
    ['--max-turns', String(request.maxTurns)],
    ['--tools', tools.filter((tool) => !isMcp(tool)).join(',')],
    ['--permission-mode', policy.writes ? 'acceptEdits' : 'dontAsk'],
    ['--settings', JSON.stringify(settings(policy, prefix))],
    ['--system-prompt-file', request.instructionsFile],
    ['--json-schema', JSON.stringify(request.schema)],
  ].flat();
}

// Rules go in the settings, where each is a string of its own. The flags would split one at a comma or a space.
function settings(policy: Policy, prefix: string | undefined): Record<string, unknown> {
  const deny = [
    ...policy.deniedUses,
    ...policy.protectedPaths.map((path) => `Edit(./${path}${path.endsWith('/') ? '**' : ''})`),
  ];
  return {
    permissions: { allow: allowRules(policy), deny },
    // Here it comes before the user's settings, which come before the environment. Simple mode runs no hooks.
    env: { [PREFIX_VARIABLE]: prefix, CLAUDE_CODE_SIMPLE: '0' },
    // Agents never commit, so the client's reminder about commit trailers would only cost tokens.
    attribution: { commit: '', pr: '' },
    sandbox: sandboxFor(policy),
  };
}

/** What ties a process to the Claude Code session that started us. A stage is a session of its own. */
const SESSION_VARIABLES = [
  'CLAUDECODE',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CLAUDE_PROJECT_DIR',
];

export function withoutSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION_VARIABLES.includes(name)));
}

/** For each client that we start. */
export function stageSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // A command in the background would keep the client alive after its result. Our own plugin stays out of the way.
  return { ...withoutSession(env), CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', NEURALRELAY_STAGE: '1' };
}

export function claudeEnvironment(request: AgentRequest, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...withPrograms(stageSession(env), request),
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    // Or each request would carry a placeholder for deferred tools, which only that tool can load.
    ...(!request.policy.tools.includes('ToolSearch') && { ENABLE_TOOL_SEARCH: 'false' }),
    // The rules that protect paths are relative to the shell's folder, so a `cd` must not last.
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
    BASH_DEFAULT_TIMEOUT_MS: String(request.commandTimeout.usualMs),
    BASH_MAX_TIMEOUT_MS: String(request.commandTimeout.maxMs),
  };
}
