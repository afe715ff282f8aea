// The figures of `report --json` and of the dashboard.
import type { Usage } from '../protocol/usage.ts';
import { type Mean, meanOf, meanScore, type OutcomeFigures, outcomeFigures, type Rate, rateOf } from './figures.ts';
import { compareModels, type ModelComparison } from './model-comparison.ts';
import { type Recommendation, recommend } from './recommendations.ts';
import type { AgentSums } from './stage-tables.ts';
import { type Beliefs, byScore, CONFIDENCES, type Confidence, type Cost, type ReadingSummary } from './summary.ts';
import { addTo, costFrom, costOfRuns, keyOf, namedRows, rowsOf, type Share, type SumTable } from './sums.ts';
import { type DayTally, type Occurrences, sumTallies, type Tally } from './tally.ts';
import { type Trend, trendOf } from './trend.ts';

/** A stage, a model or a code, and the runs that had it. */
interface NamedRow {
  name: string;
  runs: number;
}

export type CostRow = NamedRow & Cost;
export type CountRow = NamedRow & { count: number };
export type ReadingRow = NamedRow & ReadingSummary;

/** `false_rate` is over the beliefs that were settled. */
export type Calibration = Record<Confidence, Beliefs & { false_rate: Rate }>;

export interface AgentRow {
  agent: string;
  /** Both models, for the stages that the router moved from one to another. */
  model: string;
  escalated: boolean;
  role: string;
  /** Whose models its client runs: `claude` or `codex`. Null for a stage that was handed out. */
  family: string | null;
  runs: number;
  /** Null where none of its usage is known. */
  cost: Cost | null;
  /** Over the runs whose usage is known. */
  cost_per_run_usd: number | null;
  /** These two are for each time that it was set to work. */
  duration_ms: Mean;
  repairs: Mean;
  /** For a developer, the run succeeded with no rework. For others, the handoff needed no repair. */
  first_pass: Rate;
  /** Of the claims that the engine could check. */
  contradicted: Rate;
  calibration: Calibration;
}

export interface ReportFigures extends OutcomeFigures {
  /** Commonest first. */
  by_status: Record<string, number>;
  /** How many of those ended well with no test, or no criterion verified. */
  unverified_by_status: Record<string, number>;
  /** Failed runs, by the code of their reason. */
  failures: Record<string, number>;
  /** Of the finished runs. */
  duration_ms: Mean;
  /** The runs whose usage is shown. Every cost is over these. */
  costed_runs: number;
  /** Null where there are none. */
  usage: Usage | null;
  cost_estimated: boolean;
  cost_incomplete: boolean;
  /** The runs that `cost_per_approved_usd` is over. */
  approved_and_priced: number;
  /** Dearest first. */
  by_stage: CostRow[];
  by_model: CostRow[];
  /** By agent and role, then the most used model first. */
  agents: AgentRow[];
  model_comparisons: ModelComparison[];
  contradicted: Rate;
  calibration: Calibration;
  /** By stage, the most read first. */
  reading: ReadingRow[];
  claims: { kind: string; status: string; count: number; verified: number }[];
  /** These three are commonest first. */
  findings: CountRow[];
  bug_severities: CountRow[];
  issue_categories: CountRow[];
  trend: Trend;
  /** The runs of `verify`, which count in no other figure. `cost` is that of their agents, where any worked. */
  verifies: { runs: number; by_status: Record<string, number>; findings: CountRow[]; cost: Cost | null } | null;
  /** What `plan` cost, which is in no other figure. */
  plans: { runs: number; cost: Cost } | null;
  /** Kept apart, because nothing in a self-reported run was measured. */
  legacy: {
    runs: number;
    by_status: Record<string, number>;
    reworked: number;
    scores: OutcomeFigures['scores'];
    self_reported_tokens: number | null;
  } | null;
}

export interface Report extends ReportFigures {
  recommendations: Recommendation[];
}

/** The days may come in any order, and a day more than once. */
export function buildReport(days: readonly DayTally[]): Report {
  const tally = sumTallies(days.map((day) => day.tally));
  const agents = Object.values(tally.agents);
  const allAgents = agents.reduce<Partial<AgentSums>>((total, row) => addTo(total, row), {});
  const cost = costOfRuns(tally.costed);
  const figures: ReportFigures = {
    ...outcomeFigures(tally),
    by_status: countsOf(tally.statuses),
    unverified_by_status: countsOf(tally.unverified),
    failures: countsOf(tally.failures),
    duration_ms: meanOf(tally.duration_ms, tally.finished),
    costed_runs: tally.costed.runs,
    ...cost,
    usage: tally.costed.runs === 0 ? null : cost.usage,
    approved_and_priced: tally.attempts.approved,
    by_stage: costRows(tally.stages),
    by_model: costRows(tally.models),
    agents: agentRows(tally.agents),
    model_comparisons: compareModels(tally.trials),
    contradicted: rateOf(allAgents.claims_contradicted ?? 0, allAgents.claims_checked ?? 0),
    calibration: calibrationOf(allAgents.beliefs),
    reading: namedRows(tally.reading).toSorted((a, b) => b.bytes - a.bytes),
    claims: rowsOf(tally.claims).map(({ names: [kind = '', status = ''], row }) => ({ kind, status, ...row })),
    findings: countRows(tally.findings),
    bug_severities: countRows(tally.bug_severities),
    issue_categories: countRows(tally.issue_categories),
    trend: trendOf(days),
    verifies: verifiesOf(tally.verifies),
    plans: tally.plans.runs === 0 ? null : { runs: tally.plans.runs, cost: costFrom(tally.plans.cost) },
    legacy: legacyOf(tally.legacy),
  };
  return { ...figures, recommendations: recommend(figures) };
}

function countsOf(table: SumTable<number>): Record<string, number> {
  const rows = rowsOf(table).toSorted((a, b) => b.row - a.row);
  return Object.fromEntries(rows.map(({ names: [name = ''], row }) => [name, row]));
}

function countRows(table: SumTable<Occurrences>): CountRow[] {
  return namedRows(table).toSorted((a, b) => b.count - a.count);
}

function costRows(table: SumTable<Share>): CostRow[] {
  return namedRows(table)
    .map(({ name, runs, cost }) => ({ name, runs, ...costFrom(cost) }))
    .toSorted((a, b) => b.usage.cost_usd - a.usage.cost_usd);
}

function agentRows(table: SumTable<AgentSums>): AgentRow[] {
  const rows = rowsOf(table).map(({ names, row }): AgentRow => {
    const [agent = '', model = '', role = '', family, firstModel] = names;
    const cost = row.costed.runs === 0 ? null : costFrom(row.costed.cost);
    return {
      agent,
      model: firstModel === undefined ? model : `${firstModel} → ${model}`,
      escalated: firstModel !== undefined,
      role,
      family: family || null,
      runs: row.runs,
      cost,
      cost_per_run_usd: cost === null || cost.cost_incomplete ? null : cost.usage.cost_usd / row.costed.runs,
      duration_ms: meanOf(row.duration_ms, row.stages),
      repairs: meanOf(row.repairs, row.stages),
      first_pass: rateOf(row.first_passes, row.first_tries),
      contradicted: rateOf(row.claims_contradicted, row.claims_checked),
      calibration: calibrationOf(row.beliefs),
    };
  });
  const post = ({ agent, role }: AgentRow): string => keyOf(agent, role);
  return rows.toSorted((a, b) => (post(a) === post(b) ? b.runs - a.runs : post(a) < post(b) ? -1 : 1));
}

function calibrationOf(beliefs: AgentSums['beliefs'] | undefined): Calibration {
  const levels = CONFIDENCES.map((level) => {
    const { held = 0, falsified = 0, unsettled = 0 } = beliefs?.[level] ?? {};
    return [level, { held, falsified, unsettled, false_rate: rateOf(falsified, held + falsified) }];
  });
  return Object.fromEntries(levels) as Calibration;
}

function verifiesOf({ runs, statuses, findings, costed }: Tally['verifies']): Report['verifies'] {
  if (runs === 0) return null;
  const cost = costed.runs === 0 ? null : costFrom(costed.cost);
  return { runs, by_status: countsOf(statuses), findings: countRows(findings), cost };
}

function legacyOf({ runs, statuses, reworked, scores, tokens }: Tally['legacy']): Report['legacy'] {
  if (runs === 0) return null;
  return {
    runs,
    by_status: countsOf(statuses),
    reworked,
    scores: byScore((name) => meanScore(scores[name])),
    self_reported_tokens: tokens.runs === 0 ? null : tokens.sum,
  };
}
