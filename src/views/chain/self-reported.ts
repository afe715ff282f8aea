// A run in which every figure and claim is an agent's own word. It is shown apart, so that nothing looks measured.

import { tokensText } from '../../analytics/format.ts';
import type { Run, SelfReport } from '../../chain/run.ts';
import { type Fields, textOf } from '../../support/loose.ts';
import { count, oneLine } from '../../support/text.ts';
import { joinWords, reviewText } from '../figures.ts';
import { figureColumns, list, paragraph, remark, section, table, toned } from '../layout/compose.ts';
import type { Document, Text } from '../layout/document.ts';
import { picked } from '../picked.ts';
import { handoffBlocks } from './handoff.ts';

const CAVEAT = "A NeuralRelay 1.2 chain: tests, claims and tokens are all the agents' own word. Nothing was verified.";

export function selfReportedChain(run: Run, report: SelfReport): Document {
  const told = (title: Text, fields: Fields = {}): Document => section(title, handoffBlocks(fields, { builtIn: true }));
  return [
    ...selfReportedOverview(run, report),
    ...run.stages.flatMap(({ agent, result }) =>
      told([agent, toned('dim', ` · ${result?.file} · not verified`)], result?.handoff),
    ),
    ...report.reworks.flatMap(({ cycle, fields }) => told(toned('warn', `Rework ${cycle}`), fields)),
  ];
}

export function selfReportedOverview(run: Run, report: SelfReport): Document {
  const { verdict, score, reworks, tokens, stageTokens } = report;
  const facts = joinWords([
    verdict ? reviewText(verdict, score) : 'no review',
    reworks.length > 0 && count(reworks.length, 'rework cycle'),
    tokens !== null && `${tokensText(tokens)} tokens, self-reported`,
  ]);
  const tokenTexts = stageTokens.map((used) => (used === null ? '' : tokensText(used)));
  const columns = ['Agent', 'Handoff', ...(tokenTexts.some(Boolean) ? figureColumns('Self-reported tokens') : [])];
  const rows = run.stages.map(({ agent, result }, index) => [
    agent,
    oneLine(textOf(result?.handoff.handoff_type)),
    tokenTexts[index] ?? '',
  ]);
  return [
    ...section(`Chain ${run.id}: ${report.status.replace('_', ' ')}`, [
      run.task && paragraph(oneLine(run.task, 220)),
      remark('dim', facts),
      remark('warn', CAVEAT),
    ]),
    ...section('Stages', table(columns, rows)),
    ...unreadableSection(report),
  ];
}

export function unreadableSection({ unreadable }: SelfReport): Document {
  return section('Files that could not be read', list(unreadable));
}

/** The same names as a measured run's JSON, where there is anything to put in them. */
export function selfReportedJson(run: Run, report: SelfReport, handoffDir: string): Record<string, unknown> {
  const { verdict, score, reworks, tokens, stageTokens, unreadable } = report;
  return {
    id: run.id,
    legacy: true,
    task: run.task,
    status: report.status,
    reason: null,
    verification: 'none',
    verdict,
    quality_score: score,
    rework_cycles: reworks.length,
    started_at: run.startedAt,
    usage: null,
    self_reported_tokens: tokens,
    stages: run.stages.map(({ name, agent, cycle, result }, index) => ({
      name,
      agent,
      cycle,
      status: 'done',
      model: null,
      usage: null,
      self_reported_tokens: stageTokens[index] ?? null,
      handoff: `${handoffDir}/${run.id}/${result?.file}`,
    })),
    claims: run.claims.map((one) => ({
      ...picked(one, 'id', 'text', 'status', 'verified', 'tests'),
      strength: 'word',
    })),
    findings: [],
    unreadable,
  };
}
