// A project in which Claude itself is scripted, beside honest agents.
import { onTestFinished } from 'vitest';
import { PROJECT } from '../support/calculator.ts';
import { director } from '../support/cast.ts';
import { repositoryWith } from '../support/project.ts';
import { type Response, startScriptedApi } from '../support/scripted-api.ts';
import { launchCli, sealedEnv, type Theatre } from '../support/sealed.ts';
import { IN_ANY_FOLDER } from './claude.ts';

export interface Conversation extends Theatre {
  /** Claude's next responses. When there are none, it says "Noted." */
  replies: Response[];
}

export const drafts = (task: string, header = 'start'): Response => ({
  say: `Here it is.\n\n\`\`\`\`neuralrelay ${header}\n${task}\n\`\`\`\``,
});

export async function conversation(): Promise<Conversation> {
  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': 'checks: none\n' });
  const stage = director(IN_ANY_FOLDER, root);
  const replies: Response[] = [];
  const api = await startScriptedApi(async ({ said, tools }) => {
    const brief = said.findLast((text) => /^Pipeline: /m.test(text));
    // A request with no tools is the client's own, such as for the session's title.
    if (brief === undefined) return (tools.length > 0 && replies.shift()) || { say: 'Noted.' };
    const { calls = [], submit } = await stage.direct(brief, said.at(-1) ?? '');
    const tool = tools.find((name) => name.startsWith('mcp__neuralrelay__submit')) ?? 'StructuredOutput';
    return { calls: [...calls, { tool, input: submit }] };
  });
  onTestFinished(() => api.close());
  const env = sealedEnv(api.env);
  const launch: Theatre['launch'] = (...args) => launchCli(args, { cwd: root, env });
  return { root, api, env, replies, cues: stage.cues, launch, cli: (...args) => launch(...args).finished };
}
