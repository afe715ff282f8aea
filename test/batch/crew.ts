// A batch with the real engine and git, whose workers are in this process and whose developer is scripted.

import { type BatchOptions, runBatch } from '../../src/batch/batch.ts';
import { loadBatchFile } from '../../src/batch/batch-file.ts';
import type { Worker } from '../../src/batch/loop.ts';
import type { Batch, BatchRequest } from '../../src/batch/open.ts';
import { statusOf } from '../../src/batch/planning/tasks.ts';
import { requestMaker } from '../../src/cli/batch-request.ts';
import type { EngineOptions } from '../../src/engine/engine.ts';
import { resumeRun } from '../../src/engine/resume.ts';
import { startRun } from '../../src/engine/start.ts';
import { publishRun } from '../../src/github/publish.ts';
import type { Reply } from '../../src/protocol/conversation.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { installedRunners } from '../../src/runners/installed.ts';
import type { Runner } from '../../src/runners/runner.ts';
import { errorMessage } from '../../src/support/errors.ts';
import { development, PROJECT, SOURCE, UNIT_TEST } from '../support/calculator.ts';
import { type Files, repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';

export const REQUEST_USD = 0.25;
const DONE = { handoff: development({ inline_requirements: ['double(2) returns 4'] }) };

/** Given a task's text and how many requests it has had before. `more` asks for another request, and nothing finishes. */
type Script = (task: string, turn: number) => Reply | 'more' | undefined | Promise<Reply | 'more' | undefined>;

type Settings = Partial<Pick<BatchRequest, 'only' | 'budgetUsd' | 'pr'> & BatchOptions> & { file?: string };

/** `work` gives the files that a task writes. */
export function crew(
  list: string,
  script: Script = () => undefined,
  config = NO_CHECKS,
  work: (task: string) => Files = () => ({ ...SOURCE, ...UNIT_TEST }),
) {
  const root = repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': `${pipeline('implementation')}${config}`,
    '.gitignore': '*.yml\n',
    'tasks.yml': list,
  });
  const store = { root, handoffDir: '.neuralrelay/handoffs' };
  /** The task of each request, in order. */
  const asked: string[] = [];

  /** As the real client does, it stops after the request that reaches its limit. */
  const runnerFor = (task: string): Runner => ({
    check: async () => 'scripted',
    async send({ root: tree, message, maxUsd = Number.POSITIVE_INFINITY }, listener) {
      for (let spent = 0; spent < maxUsd; spent += REQUEST_USD) {
        const turn = asked.filter((one) => one === task).length;
        asked.push(task);
        const reply = await script(task, turn);
        const usage = { ...NO_USAGE, input_tokens: 1, cost_usd: REQUEST_USD };
        listener.onActivity({ type: 'tokens_billed', model: 'scripted', usage, newRequest: true });
        if (reply === 'more') continue;
        if (reply) return { reply, reported: null };
        listener.onActivity({
          type: 'tool_started',
          call: { id: 'edit', tool: 'Bash', effect: 'any', summary: 'edit' },
        });
        writeFiles(tree, work(task));
        listener.onActivity({ type: 'tool_ended', id: 'edit', ran: true, digest: '' });
        const requests = [...new Set(message.match(/\bU\d+/g))];
        const outcomes = requests.map((id) => ({ id, status: 'pass', note: 'Done as the user said' }));
        return { reply: { kind: 'submission', submission: { ...DONE, outcomes } }, reported: null };
      }
      return { reply: { kind: 'fault', fault: { kind: 'budget', message: 'Over.' } }, reported: null };
    },
  });
  const tasks = new Map<string, string>();
  const engineFor = (task: string, signal = new AbortController().signal): EngineOptions => ({
    runners: { ...installedRunners(root), claude: runnerFor(task) },
    signal,
    onEvent: () => {},
  });

  const startWorker = (): Worker => {
    const stop = new AbortController();
    return {
      pid: 0,
      stop: () => stop.abort(),
      perform({ job, ceilingUsd }, onBegun) {
        const task = 'start' in job ? job.start.task : (tasks.get(job.resume.id) ?? '');
        const onEvent: EngineOptions['onEvent'] = (_, { id }) => {
          tasks.set(id, task);
          onBegun(id);
        };
        const engine = { ...engineFor(task, stop.signal), ceilingUsd, onEvent };
        const asked = 'resume' in job ? job.resume.input.pullRequest : undefined;
        return ('start' in job ? startRun(job.start, engine) : resumeRun(job.resume, engine))
          .then((run) => publishRun(run, asked, { store, signal: stop.signal }))
          .then(() => null, errorMessage);
      },
    };
  };

  const request = ({ file = 'tasks.yml', only, budgetUsd, pr }: Settings = {}): BatchRequest => ({
    store,
    list: loadBatchFile(file, { root, cwd: root }),
    only,
    budgetUsd,
    pr,
  });
  const run = (settings: Settings = {}) =>
    runBatch(request(settings), {
      ...engineFor(''),
      jobs: 1,
      wait: false,
      startWorker,
      makeRequest: requestMaker({}, root),
      onWarning: () => {},
      onProgress: () => {},
      ...settings,
    });
  return { root, store, asked, startWorker, request, run, engineFor };
}

export function statuses({ tasks }: Batch): Record<string, string> {
  return Object.fromEntries(
    tasks.filter(({ record }) => record.listed).map((task) => [task.record.title, statusOf(task)]),
  );
}
