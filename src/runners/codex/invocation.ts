// What Codex is told about a stage: its conversation's settings, and each turn's.
import { readFileSync } from 'node:fs';
import { CODEX_DEFAULT, type JsonSchema, type PermissionLevel } from '../../protocol/plan.ts';
import { toolName } from '../../protocol/roles.ts';
import type { Fence } from '../fence/fence.ts';
import type { AgentRequest, Policy } from '../runner.ts';
import type { UserConfig } from './messages.ts';

const PROFILE = 'neuralrelay';

export function profileFor(level: PermissionLevel): string {
  return level === 'shell' ? ':danger-full-access' : PROFILE;
}

/** Each spends out of our sight, or reaches beyond the project. */
const FEATURES_OFF = [
  'apps',
  'browser_use',
  'computer_use',
  'goals',
  'image_generation',
  'memories',
  'multi_agent',
  'plugins',
  // A service that cannot be reached would be tried until the stage's time ran out.
  'unbounded_connection_retries',
  // What is typed into a terminal is not put to us, as a command is.
  'unified_exec_tty',
];

interface Bounds {
  fence: Fence | undefined;
  /** A folder that commands may not read. */
  hidden: string;
  /** The config that trusts our hook. */
  trust: object;
}

/** The same for a new conversation and a resumed one, so that neither falls back on the user's own settings. */
export function threadSettings(
  { model, policy, root, instructionsFile }: AgentRequest,
  user: UserConfig,
  { fence, hidden, trust }: Bounds,
): object {
  const variables = Object.entries(fence?.variables ?? {});
  return {
    model: model === CODEX_DEFAULT ? undefined : model,
    cwd: root,
    developerInstructions: readFileSync(instructionsFile, 'utf8'),
    // Codex takes a yes as leave to go outside the sandbox, so it must never ask. The gate judges each call.
    approvalPolicy: 'never',
    config: {
      ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
      'agents.enabled': false,
      ...(policy.tools.map(toolName).includes('WebSearch') ? {} : { web_search: 'disabled' }),
      mcp_servers: mcpServers(policy, user),
      // A login shell may reset PATH, and the agent must find the same tools as the checks do.
      allow_login_shell: false,
      project_doc_fallback_filenames: [...(user.project_doc_fallback_filenames ?? []), 'CLAUDE.md'],
      // A conversation that begins with leave to write makes Codex mark the project as trusted in the user's config,
      // for good. So it begins read-only, and each turn asks for what it needs.
      default_permissions: ':read-only',
      permissions: { [PROFILE]: profile(policy, hidden, fence) },
      ...trust,
      ...Object.fromEntries(variables.map(([name, value]) => [`shell_environment_policy.set.${name}`, value])),
    },
  };
}

export function turnSettings({ message, effort, policy }: AgentRequest, outputSchema: JsonSchema): object {
  return {
    input: [{ type: 'text', text: message }],
    effort,
    outputSchema,
    permissions: profileFor(policy.level),
  };
}

function profile({ writes, level }: Policy, hidden: string, fence: Fence | undefined): object {
  // `checks` bounds which commands run. An allowed one may need the network, and a check may write even in a review.
  const isChecks = level === 'checks';
  const places = writes || isChecks ? (fence?.places ?? []) : [];
  const filesystem = Object.fromEntries(places.map(([path, open]) => [path, open ? 'write' : 'read']));
  // Codex runs what the user's rules allow outside the sandbox, unless that hides something from being read.
  return { extends: ':read-only', network: { enabled: isChecks }, filesystem: { ...filesystem, [hidden]: 'deny' } };
}

/** Only the tools that the agent lists. To list one approves it, or Codex would refuse each that may write. */
function mcpServers({ tools }: Policy, { mcp_servers = {} }: UserConfig): object {
  const servers = Object.entries(mcp_servers).map(([server, own]) => {
    const prefix = `mcp__${server}__`;
    const listed = tools.flatMap((tool) => (`${tool}__`.startsWith(prefix) ? tool.slice(prefix.length) || '*' : []));
    if (listed.length === 0) return [server, { enabled: false }];
    const enabled = listed.includes('*')
      ? undefined
      : listed.filter((tool) => own.enabled_tools?.includes(tool) ?? true);
    return [
      server,
      { enabled_tools: enabled, default_tools_approval_mode: own.default_tools_approval_mode ?? 'approve' },
    ];
  });
  return Object.fromEntries(servers);
}
