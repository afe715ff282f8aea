// What Codex is told about a stage: its conversation's settings, and each turn's.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CODEX_DEFAULT, type JsonSchema } from '../../protocol/plan.ts';
import { toolName } from '../../protocol/roles.ts';
import type { AgentRequest, Policy } from '../runner.ts';
import type { UserConfig } from './messages.ts';

const PROFILE = 'neuralrelay';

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

/** The same for a new conversation and a resumed one, so that neither falls back on the user's own settings. */
export function threadSettings({ model, policy, root, instructionsFile }: AgentRequest, user: UserConfig): object {
  return {
    model: model === CODEX_DEFAULT ? undefined : model,
    cwd: root,
    developerInstructions: readFileSync(instructionsFile, 'utf8'),
    // With `untrusted` Codex asks us before each command and edit. But it takes a yes as leave to try again outside
    // the sandbox, so where the sandbox is to be a boundary it must never ask.
    approvalPolicy: policy.level === 'sandbox' ? 'never' : 'untrusted',
    approvalsReviewer: 'user',
    config: {
      ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
      'agents.enabled': false,
      ...(policy.tools.map(toolName).includes('WebSearch') ? {} : { web_search: 'disabled' }),
      mcp_servers: unlistedServers(policy, user),
      // A login shell may reset PATH, and the agent must find the same tools as the checks do.
      allow_login_shell: false,
      project_doc_fallback_filenames: [...(user.project_doc_fallback_filenames ?? []), 'CLAUDE.md'],
      // A conversation that begins with leave to write makes Codex mark the project as trusted in the user's config,
      // for good. So it begins read-only, and each turn asks for what it needs.
      default_permissions: ':read-only',
      permissions: { [PROFILE]: profile(policy, root) },
    },
  };
}

export function turnSettings({ message, effort, policy }: AgentRequest, outputSchema: JsonSchema): object {
  return {
    input: [{ type: 'text', text: message }],
    effort,
    outputSchema,
    permissions: policy.level === 'shell' ? ':danger-full-access' : PROFILE,
  };
}

/** `:workspace` lets the project and temporary folders be written, but not `.git`. */
function profile({ writes, level, protectedPaths }: Policy, root: string): object {
  // `checks` bounds which commands run, and an allowed one such as `npm install` needs the network.
  const network = { enabled: level === 'checks' };
  if (!writes) return { extends: ':read-only', network };
  // To guard a missing file Codex would put an empty one in the project, and two config files stop every command.
  const present = protectedPaths.filter((path) => existsSync(join(root, path)));
  const guarded = Object.fromEntries(present.map((path) => [path.replace(/\/$/, ''), 'read']));
  return { extends: ':workspace', network, filesystem: { ':workspace_roots': guarded } };
}

function unlistedServers({ tools }: Policy, user: UserConfig): Record<string, { enabled: false }> {
  const listed = tools.flatMap((tool) => /^mcp__(.+?)(?:__|$)/.exec(tool)?.[1] ?? []);
  const unlisted = Object.keys(user.mcp_servers ?? {}).filter((server) => !listed.includes(server));
  return Object.fromEntries(unlisted.map((server) => [server, { enabled: false }]));
}
