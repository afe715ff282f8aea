import type { PermissionLevel } from '../../protocol/plan.ts';
import { count, oneLine } from '../../support/text.ts';
import { basisText, estimateJson, rangeText } from '../../views/estimates.ts';
import { warningItem } from '../../views/evidence.ts';
import { figureColumns, list, paragraph, remark, section, table, toned } from '../../views/layout/compose.ts';
import type { Block, Document } from '../../views/layout/document.ts';
import { limitText } from '../../views/spending-limit.ts';
import type { Arm } from '../arms.ts';
import type { Comparison } from '../compare-file.ts';
import type { Proposal } from '../comparison.ts';
import type { Forecast, Outlook } from '../forecast.ts';

const PLAIN_BOUNDS: Record<PermissionLevel, string> = {
  checks:
    'A fence lets commands write only in its copy, temporary folders and caches. They can still read your files and use the network.',
  sandbox: "Commands run in Claude Code's sandbox.",
  shell: 'There is no fence: commands can do all that you can, outside its copy too.',
};

function plainText(arms: readonly Arm[]): string | null {
  const plan = arms.find(({ kind }) => kind === 'plain')?.plan;
  if (plan === undefined) return null;
  return `The plain arm is Claude Code alone, on ${plan.stages[0]?.model}. It may run any command, unasked. ${PLAIN_BOUNDS[plan.settings.permissions]}`;
}

export function proposalDocument({ tasks, arms, repeats }: Comparison, proposal: Proposal): Document {
  const { forecast, warnings, limit } = proposal;
  const size = [count(tasks.length, 'task'), count(arms.length, 'arm'), count(repeats, 'repeat')].join(' × ');
  const taskRows = tasks.map((task) => [task.name, oneLine(task.text, 90), task.check ? 'hidden check' : 'run status']);
  const armRows = forecast.arms.map((arm) => [arm.name, ...figuresOf(arm), basisText(arm.estimate)]);
  const plain = plainText(arms);
  const totalRow = [toned('strong', 'In all'), ...figuresOf(forecast), ''];
  return [
    ...section(`${count(forecast.runs, 'run')}: ${size}`, [
      paragraph(
        'Each starts from a scratch copy of your tree as it is now, uncommitted and untracked files included. Your own tree is not changed.',
      ),
      plain !== null && remark('warn', plain),
    ]),
    ...section('Tasks', table(['Name', 'Task', 'Judged by'], taskRows)),
    ...section('What it may cost', [
      table(['Arm', ...figureColumns('Runs', 'Stages', 'Cost'), 'From'], [...armRows, totalRow]),
      caveat(forecast),
      paragraph(limitText(limit.usd, limit.isGiven)),
    ]),
    ...warningSection(warnings),
  ];
}

export function warningSection(warnings: readonly string[]): Document {
  return section('Warnings', list(warnings.map((text) => warningItem(text))));
}

function figuresOf({ runs, stages: { low, high }, estimate }: Outlook): string[] {
  return [String(runs), low === high ? String(low) : `${low} to ${high}`, rangeText(estimate)];
}

function caveat({ stages }: Forecast): Block {
  const rework = 'The higher count of stages has every rework cycle, and the costs have none. ';
  return remark('dim', `${stages.high > stages.low ? rework : ''}An estimate is not a limit.`);
}

function outlookJson({ runs, stages, estimate }: Outlook): Record<string, unknown> {
  return { runs, stages, estimate: estimateJson(estimate) };
}

export function proposalJson(
  { tasks, arms, repeats }: Comparison,
  { forecast, warnings, limit }: Proposal,
): Record<string, unknown> {
  return {
    tasks: tasks.map(({ name, text, check }) => ({ name, task: text, check: check ?? null })),
    repeats,
    plain: plainText(arms),
    limit_usd: limit.usd,
    forecast: { ...outlookJson(forecast), arms: forecast.arms.map((arm) => ({ name: arm.name, ...outlookJson(arm) })) },
    warnings,
  };
}
