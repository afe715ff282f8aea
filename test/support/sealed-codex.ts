// Runs the real Codex, cut off from this machine's config, login and model.
import { existsSync } from 'node:fs';
import { packageFile } from '../../src/support/package-files.ts';
import { type Cast, type Cue, director } from './cast.ts';
import { folderWith } from './project.ts';
import { type ScriptedResponses, startScriptedResponses } from './scripted-responses.ts';
import { sealedEnv } from './sealed.ts';

/** Installed by .ci/install-tools, and started as an install from npm is. */
const OWN_CODEX = packageFile('test', 'tools', 'node_modules', '.bin', 'codex');

/** For `describe.skipIf`. In CI nothing is skipped. */
export const LACKS_CODEX = !process.env.CI && !existsSync(OWN_CODEX);

export interface CodexTheatre {
  api: ScriptedResponses;
  /** It has no Claude Code. */
  env: NodeJS.ProcessEnv;
  /** What gives Codex to another sealed environment. */
  variables: { NEURALRELAY_CODEX: string; CODEX_HOME: string; SCRIPTED_KEY: string };
  cues: Cue[];
}

/** A scripted API on which `cast` plays through Codex. `config` is the start of the user's config.toml. */
export async function openCodexTheatre(root: string, cast: Cast, config = ''): Promise<CodexTheatre> {
  const stage = director(cast, root);
  const api = await startScriptedResponses(({ said }) => {
    const brief = said.findLast((text) => /^Pipeline: /m.test(text));
    return brief === undefined ? { say: 'Noted.' } : stage.direct(brief, said.at(-1) ?? '');
  });
  const home = folderWith({
    'config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
${config}
[model_providers.scripted]
name = "scripted"
base_url = "${api.url}"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
  });
  const variables = { NEURALRELAY_CODEX: OWN_CODEX, CODEX_HOME: home, SCRIPTED_KEY: 'scripted-dummy-key' };
  return { api, variables, env: sealedEnv({ ...variables, NEURALRELAY_CLAUDE: 'no-such-client' }), cues: stage.cues };
}
