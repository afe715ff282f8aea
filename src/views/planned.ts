// What a finished `plan` shows in place of a change and its checks.
import { relative } from 'node:path';
import { quote } from 'shell-quote';
import { plannedBy } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { oneLine } from '../support/text.ts';
import { list, section, suggest, toned } from './layout/compose.ts';
import type { Document, Suggestion } from './layout/document.ts';

function fileOf({ plan }: Run, cwd = process.cwd()): string {
  return relative(cwd, plan.output ?? '').replace(/^-/, './-');
}

export function plannedSections(run: Run): Document {
  const { steps = [], constraints = [] } = plannedBy(run) ?? {};
  const items = steps.map(({ name, after, task }) => ({
    text: [toned('strong', name), toned('dim', after.length > 0 ? ` after ${after.join(', ')}` : '')],
    notes: [oneLine(task.trim().split('\n')[0] ?? '', 200)],
  }));
  return [
    ...section(`Steps, written to ${oneLine(fileOf(run))}`, list(items)),
    ...section('For every step', list(constraints.map((text) => oneLine(text, 200)))),
  ];
}

export function plannedCommands(run: Run, cwd?: string): Suggestion[] {
  const batch = `batch ${quote([fileOf(run, cwd)])}`;
  return [
    suggest(`${batch} --dry-run`, 'see what it may cost'),
    suggest(batch, 'build it, once you have read the file'),
    suggest(`resume ${run.id} --rework "NOTE"`, 'have it planned otherwise'),
  ];
}

export function plannedJson(run: Run): Record<string, unknown> | null {
  const { goal = null, constraints = [], steps = [] } = plannedBy(run) ?? {};
  return run.command === 'plan' ? { file: run.plan.output, goal, constraints, steps } : null;
}
