import { stringify } from 'csv-stringify/sync';
import { knownUsd } from '../../analytics/cost-json.ts';
import type { Cost, RunSummary, StageSummary } from '../../analytics/summary.ts';
import { CONFIDENCES, SCORES, withWholeCost } from '../../analytics/summary.ts';
import { totalTokens } from '../../protocol/usage.ts';
import { sum } from '../../support/collections.ts';

export type CsvRows = 'runs' | 'stages';

/** Empty where a figure is not known, which is not the same as 0. */
type Cell = string | number | boolean | null | undefined;
type Columns<Row> = Record<string, (row: Row) => Cell>;

const COST_COLUMNS: Columns<{ cost: Cost | null }> = {
  cost_usd: ({ cost }) => cost && knownUsd(cost),
  cost_estimated: ({ cost }) => cost?.cost_estimated,
  cost_incomplete: ({ cost }) => cost?.cost_incomplete,
  tokens: ({ cost }) => cost && totalTokens(cost.usage),
  input_tokens: ({ cost }) => cost?.usage.input_tokens,
  output_tokens: ({ cost }) => cost?.usage.output_tokens,
  cache_read_tokens: ({ cost }) => cost?.usage.cache_read_tokens,
  cache_write_tokens: ({ cost }) => cost?.usage.cache_write_tokens,
};

const RUN_COLUMNS: Columns<RunSummary> = {
  id: (run) => run.id,
  started_utc: (run) => timeCell(run.started_at),
  ...copied('title', 'status', 'reason_code', 'command', 'pipeline', 'complexity', 'verdict'),
  ...Object.fromEntries(SCORES.map((name) => [name, (run: RunSummary) => run.scores[name]])),
  rework_cycles: (run) => run.rework_cycles,
  duration_s: (run) => secondsCell(run.duration_ms),
  models: (run) => [...new Set(run.stages.map(({ model }) => model))].join(' '),
  ...COST_COLUMNS,
  bugs: measuredSum((run) => Object.values(run.bug_severities)),
  issues: measuredSum((run) => Object.values(run.issue_categories)),
  repairs: measuredSum((run) => run.stages.map((stage) => stage.repairs)),
  claims_checked: measuredSum((run) => run.stages.map((stage) => stage.claims_checked)),
  claims_contradicted: measuredSum((run) => run.stages.map((stage) => stage.claims_contradicted)),
  ...copied('self_reported', 'self_reported_tokens'),
};

const STAGE_COLUMNS: Columns<StageSummary & { run: RunSummary }> = {
  run_id: ({ run }) => run.id,
  run_status: ({ run }) => run.status,
  complexity: ({ run }) => run.complexity,
  stage: (stage) => stage.name,
  ...copied('cycle', 'agent', 'role', 'model', 'runner'),
  started_utc: (stage) => timeCell(stage.started_at),
  duration_s: (stage) => secondsCell(stage.duration_ms),
  finished: (stage) => stage.finished,
  ...COST_COLUMNS,
  ...copied('repairs', 'claims_checked', 'claims_contradicted'),
  beliefs_held: ({ beliefs }) => sum(CONFIDENCES.map((level) => beliefs[level].held)),
  beliefs_falsified: ({ beliefs }) => sum(CONFIDENCES.map((level) => beliefs[level].falsified)),
  bytes_read: ({ reading }) => reading?.bytes,
  bytes_in_brief: ({ reading }) => reading?.in_brief,
  bytes_read_earlier: ({ reading }) => reading?.read_earlier,
};

/** The header, then the lines of each run. */
export function* csvChunks(runs: Iterable<RunSummary>, rows: CsvRows): Generator<string> {
  // Without the mark, Excel takes UTF-8 for the system's code page.
  yield `\ufeff${Object.keys(rows === 'runs' ? RUN_COLUMNS : STAGE_COLUMNS).join(',')}\r\n`;
  for (const run of runs) {
    const stages = run.stages.map((stage) => ({ ...stage, run }));
    yield rows === 'runs' ? csvLines(RUN_COLUMNS, [withWholeCost(run)]) : csvLines(STAGE_COLUMNS, stages);
  }
}

function csvLines<Row>(columns: Columns<Row>, rows: readonly Row[]): string {
  return stringify(
    rows.map((row) => Object.values(columns).map((cell) => cell(row))),
    { record_delimiter: 'windows', escape_formulas: true, quoted_match: ';', cast: { boolean: String } },
  );
}

/** Columns that are fields of the row, by the same names. */
function copied<Name extends string>(...names: Name[]): Columns<Record<Name, Cell>> {
  return Object.fromEntries(names.map((name) => [name, (row) => row[name]]));
}

function measuredSum(parts: (run: RunSummary) => number[]): (run: RunSummary) => Cell {
  return (run) => (run.self_reported ? null : sum(parts(run)));
}

/** Spreadsheets read this form as a time, and the one with a T and a Z as text. */
function timeCell(iso: string): string {
  return iso.slice(0, 19).replace('T', ' ');
}

function secondsCell(ms: number | null): Cell {
  return ms === null ? null : Math.round(ms / 1000);
}
