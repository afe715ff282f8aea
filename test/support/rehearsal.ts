// Runs the real engine, git and test runner in this process, with the cast behind the runner interface. No client
// is started, so it is several times faster than a run through the real one.
import { execFileSync } from 'node:child_process';
import type { RunEvent, UserInput } from '../../src/chain/events.ts';
import type { Run } from '../../src/chain/run.ts';
import { type ChainStore, chainFolder } from '../../src/chain/store.ts';
import { type VerifyOptions, verifyRequest } from '../../src/cli/verify-request.ts';
import { loadPlan } from '../../src/config/plan.ts';
import type { EngineOptions } from '../../src/engine/engine.ts';
import { resumeRun } from '../../src/engine/resume.ts';
import { startRun } from '../../src/engine/start.ts';
import { planFor } from '../../src/pipeline/small-task.ts';
import { environmentAt } from '../../src/project/copy/environment.ts';
import type { Reply, ToolCall } from '../../src/protocol/conversation.ts';
import { NO_USAGE, sumUsage, type Usage } from '../../src/protocol/usage.ts';
import type { WorktreeRequest } from '../../src/protocol/worktree.ts';
import { externalRunner } from '../../src/runners/installed.ts';
import type { AgentRequest, Listener, Runner } from '../../src/runners/runner.ts';
import { describeCall } from '../../src/runners/tool-calls.ts';
import { type Cast, type Cue, director, type Hands, type Move } from './cast.ts';
import { writeFiles } from './project.ts';

export const USAGE_PER_REQUEST: Usage = {
  input_tokens: 1000,
  output_tokens: 200,
  cache_read_tokens: 30,
  cache_write_tokens: 4,
  cost_usd: 0.01,
};

export interface Rehearsal {
  root: string;
  store: ChainStore;
  cues: Cue[];
  requests: AgentRequest[];
  events: RunEvent[];
  /** Abort it to stop the run. Each start or resume gets a new one. */
  stop: AbortController;
  start(
    task: string,
    options?: { pipeline?: string; quick?: boolean; worktree?: WorktreeRequest; attach?: string[] },
  ): Promise<Run>;
  verify(options?: Partial<VerifyOptions>): Promise<Run>;
  resume(run: Run, input?: UserInput): Promise<Run>;
  folder(run: Run): string;
}

async function perform(move: Move, root: string, listener: Listener, serial: number): Promise<Reply> {
  let calls = 0;
  const call = async (what: Omit<ToolCall, 'id'>, act: () => void, command?: string): Promise<void> => {
    const id = `${serial}.${++calls}`;
    listener.onActivity({ type: 'tool_started', call: { ...what, id } });
    await listener.beforeWrite({ ...what, id, command });
    act();
    listener.onActivity({ type: 'tool_ended', id, ran: true, digest: id });
  };
  const hands: Hands = {
    write: (path, content) =>
      call(describeCall({ id: '', name: 'Write', input: { file_path: path } }, root), () =>
        writeFiles(root, { [path]: content }),
      ),
    run(command, meanwhile) {
      const act = (): void => {
        // An agent's shell is POSIX on Windows too, where it comes with git.
        execFileSync('sh', ['-c', command], { cwd: root, env: environmentAt(root), stdio: 'ignore' });
        meanwhile?.();
      };
      return call({ tool: 'Bash', effect: 'any', summary: command }, act, command);
    },
  };
  for (const [path, content] of Object.entries(move.write ?? {})) await hands.write(path, content);
  if (move.run) await hands.run(move.run);
  await move.work?.(hands);
  if (move.fault) return { kind: 'fault', fault: move.fault };
  if (move.submit === undefined) return { kind: 'prose', text: move.say ?? '' };
  listener.onActivity({ type: 'submission_seen', submission: move.submit });
  return { kind: 'submission', submission: move.submit };
}

export function rehearse(root: string, cast: Cast): Rehearsal {
  const stage = director(cast, root);
  const conversations = new Map<string, { brief: string; total: Usage }>();
  const runner: Runner = {
    check: async () => 'scripted',
    async send(request, listener) {
      const serial = rehearsal.requests.push(request);
      const earlier = conversations.get(request.conversation.id);
      const brief = request.message.startsWith('Pipeline: ') ? request.message : (earlier?.brief ?? '');
      const total = earlier?.total ?? NO_USAGE;
      const move = await stage.direct(brief, request.message);
      const reported = sumUsage([total, USAGE_PER_REQUEST]);
      conversations.set(request.conversation.id, { brief, total: reported });
      listener.onActivity({ type: 'tokens_billed', model: request.model, usage: USAGE_PER_REQUEST, newRequest: true });
      return { reply: await perform(move, request.root, listener, serial), reported };
    },
  };
  const options = (): EngineOptions => {
    rehearsal.stop = new AbortController();
    return {
      runners: { claude: runner, session: runner, codex: runner, external: externalRunner },
      signal: rehearsal.stop.signal,
      onEvent: (event) => void rehearsal.events.push(event),
    };
  };
  const rehearsal: Rehearsal = {
    root,
    store: { root, handoffDir: '.neuralrelay/handoffs' },
    cues: stage.cues,
    requests: [],
    events: [],
    stop: new AbortController(),
    start(task, { pipeline, quick, worktree, attach } = {}) {
      const plan = planFor({ plan: loadPlan({ root, cwd: root, pipeline, quick }), task });
      rehearsal.store.handoffDir = plan.settings.handoffDir;
      return startRun({ root, task, plan, worktree, attach, command: quick ? 'quick' : 'start' }, options());
    },
    verify: (asked) => startRun(verifyRequest({ cwd: root, ...asked }), options()),
    resume: (run, input = {}) => resumeRun({ store: rehearsal.store, id: run.id, input }, options()),
    folder: (run) => chainFolder(rehearsal.store, run.id),
  };
  return rehearsal;
}
