import { costText, tokensText } from '../analytics/format.ts';
import { spendOf } from '../analytics/spend.ts';
import { isFinished, isMereVerify, roleOf } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { nextPosition } from '../pipeline/next-position.ts';
import type { Stage } from '../protocol/plan.ts';
import { totalTokens } from '../protocol/usage.ts';
import { duration, oneLine } from '../support/text.ts';
import { selfReportedOverview } from './chain/self-reported.ts';
import { uncountedMs } from './figures.ts';
import { figureColumns, nextSection, paragraph, section, table, toned } from './layout/compose.ts';
import type { Document, Span } from './layout/document.ts';
import { nextCommands } from './next-commands.ts';
import { outcomeOpening, outcomeSections } from './outcome.ts';
import { modelLabel, phaseText } from './status-line.ts';
import { ROOM_OF_A_PAGE, verifyDocument } from './verify/document.ts';

export function statusDocument(run: Run, now: number): Document {
  if (run.selfReported) return [...selfReportedOverview(run, run.selfReported), ...nextSection(nextCommands(run))];
  const doing = section('Now', [run.status === 'running' && paragraph(phaseText(run, now, 200))]);
  if (isMereVerify(run)) return [...verifyDocument(run, ROOM_OF_A_PAGE), ...doing];
  return [...outcomeOpening(run, now), ...stagesSection(run, now), ...doing, ...outcomeSections(run)];
}

export function stagesSection(run: Run, now: number): Document {
  const figures = ['Time', ...(run.plan.settings.tokenTracking ? ['Tokens', 'Cost'] : [])];
  const columns = ['Stage', 'Model', 'State', ...figureColumns(...figures)];
  const begun = run.stages.map((stage) => {
    const spend = spendOf([stage]);
    const tokens = totalTokens(spend.usage);
    const time = duration(stage.activeMs + (stage.progress.is === 'done' ? 0 : uncountedMs(run, now)));
    const usage = run.plan.settings.tokenTracking && tokens > 0 ? [tokensText(tokens), costText(spend)] : [];
    return [stageName(stage.name, stage.cycle), modelLabel(run, stage), stateOf(run, stage), time, ...usage];
  });
  const coming = stagesToCome(run).map(({ name, model, runner }) => {
    const cells = [stageName(name, run.reworks.length), runner === 'external' ? runner : model, 'to come'];
    return cells.map((text) => toned('dim', text));
  });
  return section('Stages', table(columns, [...begun, ...coming]));
}

function stageName(name: string, cycle: number): string {
  return `${oneLine(name)}${cycle > 0 ? ` (rework ${cycle})` : ''}`;
}

/** In this cycle. */
export function stagesToCome(run: Run): Stage[] {
  if (isFinished(run.status) || run.undone) return [];
  // What follows a developer in rework depends on whether it changes anything. Until that is known, all may.
  const last = run.stages.at(-1);
  const isAtWork = last !== undefined && last.result === null && roleOf(run, last) === 'developer';
  return run.plan.stages.slice(isAtWork ? last.position + 1 : nextPosition(run));
}

function stateOf({ status }: Run, { progress }: StageRun): Span {
  if (progress.is === 'done') return toned('good', 'done');
  if (progress.is === 'awaiting_approval') return toned('warn', 'needs approval');
  if (progress.is === 'asking') return toned('warn', 'needs an answer');
  return toned(status === 'running' ? 'accent' : 'warn', status);
}
