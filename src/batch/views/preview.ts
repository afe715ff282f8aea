// What `batch --dry-run` shows.

import { type Estimate, sumEstimates } from '../../pipeline/routing/estimate.ts';
import { dollars } from '../../protocol/prices.ts';
import { count } from '../../support/text.ts';
import { targetJson } from '../../views/chain/github.ts';
import { basisText, estimateJson, rangeText } from '../../views/estimates.ts';
import { joinWords } from '../../views/figures.ts';
import { list, paragraph, section } from '../../views/layout/compose.ts';
import type { Document } from '../../views/layout/document.ts';
import type { Batch } from '../open.ts';
import { type BatchTask, keysOf, waitsFor, wantsJob } from '../planning/tasks.ts';
import {
  batchLimitText,
  chosenTasks,
  isStuck,
  limitJson,
  lookOf,
  showsUsage,
  standingJson,
  standingText,
  titleText,
  totalCostText,
} from './facts.ts';

export function batchPreviewDocument(batch: Batch, jobs: number): Document {
  const tasks = chosenTasks(batch);
  const items = tasks.map((task) => ({
    mark: lookOf(task).mark,
    text: titleText(task),
    notes: [
      joinWords([task.record.key, orderText(task), intentText(task), task.pullRequest && 'then a pull request']),
      ...(task.hold && (waitsFor(task).length === 0 || isStuck(task)) ? task.hold.message.split('\n') : []),
    ],
  }));
  const started = tasks.filter(({ request }) => request).length;
  const resumed = tasks.filter((task) => task.run && wantsJob(task)).length;
  const counts = `${count(started, 'task')} to start and ${resumed} to resume`;
  const total = totalOf(batch);
  const basis = total ? ` (from ${basisText(total)})` : '';
  return [
    ...section('Tasks', list(items)),
    ...section(`Batch ${batch.file}`, [
      paragraph(`${counts}, ${jobs} at a time, from commit ${batch.commit.slice(0, 7)}.`),
      started > 0 && paragraph(`A first pass of those to start: ${rangeText(total)}${basis}.`),
      paragraph(batchLimitText(batch)),
      batch.tasks.some(({ record }) => record.run) &&
        showsUsage(batch.tasks) &&
        paragraph(`Spent so far: ${totalCostText(batch)}.`),
      paragraph('Nothing was run, and nothing was spent.'),
    ]),
  ];
}

function orderText({ after = [] }: BatchTask): string | false {
  return after.length > 0 && `after ${keysOf(after).join(', ')}`;
}

function intentText(task: BatchTask): string {
  if (task.request === undefined) return standingText(task);
  const { source, settings } = task.request.plan;
  return joinWords([
    source,
    settings.permissions !== 'checks' && `permissions: ${settings.permissions}`,
    settings.budgetUsd !== null && `at most ${dollars(settings.budgetUsd)}`,
  ]);
}

function totalOf({ tasks }: Batch): Estimate | undefined {
  return sumEstimates(tasks.filter(({ request }) => request).map(({ estimate }) => estimate));
}

export function batchPreviewJson(batch: Batch): Record<string, unknown> {
  return {
    dry_run: true,
    file: batch.file,
    commit: batch.commit,
    ...limitJson(batch),
    estimate: estimateJson(totalOf(batch)),
    tasks: chosenTasks(batch).map(taskJson),
  };
}

function taskJson(task: BatchTask): Record<string, unknown> {
  const given = task.run ?? task.request;
  return {
    ...standingJson(task),
    task: given?.task ?? null,
    source: given?.plan.source ?? null,
    permissions: given?.plan.settings.permissions ?? null,
    budget_usd: given?.plan.settings.budgetUsd ?? null,
    pull_request: task.pullRequest ? targetJson(task.pullRequest) : null,
    estimate: estimateJson(task.estimate),
  };
}
