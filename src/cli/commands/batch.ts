import { inspectBatch, type JudgedBatch, runBatch, stopBatch } from '../../batch/batch.ts';
import { type BatchRequest, openBatch } from '../../batch/open.ts';
import { reasonOf } from '../../batch/planning/tasks.ts';
import { prepareBatch } from '../../batch/prepare.ts';
import { type BatchView, batchView } from '../../batch/views/live.ts';
import { batchPreviewDocument, batchPreviewJson } from '../../batch/views/preview.ts';
import { summaryDocument, summaryJson } from '../../batch/views/summary.ts';
import { asItStands } from '../../engine/as-it-stands.ts';
import { installedRunners } from '../../runners/installed.ts';
import { type BatchFlags, batchRequest, readJobs, requestMaker } from '../batch-request.ts';
import { spawnWorker } from '../driving/batch-worker.ts';
import { handOver, takeOrder } from '../driving/detach.ts';
import { EXIT_CODES, EXIT_PAUSED, EXIT_USAGE } from '../exit-codes.ts';
import { show, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

interface Order {
  file: string;
  flags: BatchFlags;
}

export async function batch(file: string, flags: BatchFlags): Promise<number> {
  const jobs = readJobs(flags);
  const request = await batchRequest(file, flags);
  const onlyShows = flags.status || flags.stop;
  if (flags.dryRun) {
    const preview = await openBatch(request);
    const warnings = await prepareBatch(preview, request, requestMaker(flags, process.cwd()));
    warnings.forEach(warn);
    show(flags, batchPreviewJson(preview), batchPreviewDocument(preview, jobs));
    return 0;
  }

  if (flags.stop) await stopBatch(request);
  if (flags.detach) (await handOver<string[]>('batch-detached', { file, flags } satisfies Order)).forEach(warn);
  const result =
    onlyShows || flags.detach
      ? await inspectBatch(request)
      : await runHere(request, flags, batchView(flags.json ? process.stderr : process.stdout));
  for (const task of result.tasks) task.run &&= await asItStands(task.run, request.store);
  show(flags, summaryJson(result, file), summaryDocument(result, file));
  return onlyShows ? 0 : exitCodeAfter(result);
}

async function runHere(
  request: BatchRequest,
  flags: BatchFlags,
  view: BatchView,
  onWarning = warn,
): Promise<JudgedBatch> {
  const { result } = await stoppable((signal) =>
    runBatch(request, {
      ...view,
      jobs: readJobs(flags),
      wait: flags.wait ?? false,
      makeRequest: requestMaker(flags, process.cwd()),
      runners: installedRunners(request.store.root),
      startWorker: spawnWorker,
      onWarning,
      signal,
    }).finally(view.close),
  );
  // Each run has tried already, but from a process that has no terminal to tell of a failure.
  await (await import('../../team/push/after-run.ts')).pushAfterRun(request.store);
  return result;
}

function exitCodeAfter({ status, tasks }: JudgedBatch): number {
  if (status === 'pending') return EXIT_PAUSED;
  const nothingSpent = tasks.every(({ record }) => record.run === null);
  const couldNotStart = tasks.some((task) => reasonOf(task)?.code === 'cannot_start');
  return status === 'failed' && nothingSpent && couldNotStart ? EXIT_USAGE : EXIT_CODES[status];
}

/** The hidden `batch-detached` command. It has no terminal, so its warnings, and who pays, go to its caller. */
export function serveDetachedBatch(): Promise<void> {
  return takeOrder<Order, string[]>(async ({ file, flags }, begun) => {
    const warnings: string[] = [];
    const onProgress: BatchView['onProgress'] = ({ tasks }, until) => {
      // Not before a run has begun, so that a set-up which cannot work is still reported to the caller.
      if (until || tasks.some(({ run }) => run?.status === 'running')) begun(warnings);
    };
    await runHere(await batchRequest(file, flags), flags, { onProgress, close() {} }, (text) => warnings.push(text));
    begun(warnings);
  });
}
