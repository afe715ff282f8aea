// What `batch --dry-run` shows.

import { type Estimate, sumEstimates } from '../../pipeline/routing/estimate.ts';
import type { Plan } from '../../protocol/plan.ts';
import { dollars } from '../../protocol/prices.ts';
import { count, oneLine } from '../../support/text.ts';
import { targetJson } from '../../views/chain/github.ts';
import { basisText, estimateJson, rangeText } from '../../views/estimates.ts';
import { joinWords } from '../../views/figures.ts';
import { type Document, list, paragraph, section } from '../../views/layout/document.ts';
import type { BatchPreview } from '../batch.ts';
import { type BatchTask, statusOf, wantsJob } from '../planning/tasks.ts';
import { chosenTasks, standingText, statusLook, totalCostText } from './facts.ts';

const LONGEST_TITLE = 110;

export function batchPreviewDocument(preview: BatchPreview, jobs: number): Document {
  const { batch, requests } = preview;
  const tasks = chosenTasks(batch);
  const items = tasks.map((task) => ({
    mark: statusLook(statusOf(task)).mark,
    text: oneLine(task.record.title, LONGEST_TITLE),
    notes: [
      joinWords([
        task.record.key,
        ...(requests.has(task) ? planWords(preview, task) : [standingText(task)]),
        task.pullRequest && 'then a pull request',
      ]),
    ],
  }));
  const resumed = tasks.filter((task) => task.run && wantsJob(task)).length;
  const total = totalOf(preview);
  const basis = total ? ` (from ${basisText(total)})` : '';
  const lines = [
    `${count(requests.size, 'task')} to start and ${resumed} to resume, ${jobs} at a time, from commit ${batch.commit.slice(0, 7)}.`,
    requests.size > 0 && `A first pass of those to start: ${rangeText(total)}${basis}.`,
    batch.budgetUsd !== null && totalCostText(batch) && `Spent so far: ${totalCostText(batch)}.`,
    'Nothing was run, and nothing was spent.',
  ];
  return [
    ...section('Tasks', list(items)),
    ...section(
      `Batch ${batch.file}`,
      lines.flatMap((line) => (line ? paragraph(line) : [])),
    ),
  ];
}

function planWords({ requests }: BatchPreview, task: BatchTask): string[] {
  const request = requests.get(task);
  if (request === undefined) return [];
  const { source, settings } = request.plan;
  return [
    source,
    settings.permissions === 'checks' ? '' : `permissions: ${settings.permissions}`,
    settings.budgetUsd === null ? '' : `at most ${dollars(settings.budgetUsd)}`,
  ];
}

function totalOf({ estimates }: BatchPreview): Estimate | undefined {
  return sumEstimates([...estimates.values()]);
}

function planOf({ requests }: BatchPreview, task: BatchTask): Plan | undefined {
  return task.run?.plan ?? requests.get(task)?.plan;
}

export function batchPreviewJson(preview: BatchPreview): Record<string, unknown> {
  const { batch, requests, estimates } = preview;
  return {
    dry_run: true,
    file: batch.file,
    commit: batch.commit,
    budget_usd: batch.budgetUsd,
    estimate: estimateJson(totalOf(preview)),
    tasks: chosenTasks(batch).map((task) => ({
      key: task.record.key,
      title: task.record.title,
      task: task.run?.task ?? requests.get(task)?.task ?? null,
      id: task.record.run,
      status: statusOf(task),
      source: planOf(preview, task)?.source ?? null,
      permissions: planOf(preview, task)?.settings.permissions ?? null,
      budget_usd: planOf(preview, task)?.settings.budgetUsd ?? null,
      pull_request: task.pullRequest ? targetJson(task.pullRequest) : null,
      estimate: estimateJson(estimates.get(task)),
    })),
  };
}
