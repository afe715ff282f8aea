import type { JSX } from 'preact';
import type { AgentRow, Report } from '../../../../analytics/report.ts';
import { CONFIDENCES } from '../../../../analytics/summary.ts';
import { duration } from '../../../../support/text.ts';
import { toned } from '../../../../views/layout/compose.ts';
import { sectionsApart } from '../../../../views/report/document.ts';
import { type Bar, BarsCard, longestFirst, rateBar } from '../../charts/bars.tsx';
import { Spans } from '../../parts/blocks.tsx';
import { CostKey, rateColumn } from '../../parts/figures.tsx';
import { NoRuns, ReportPage } from '../../parts/scope.tsx';
import { Empty } from '../../parts/states.tsx';
import { DataTable, figureColumn, TableCard, type TableColumn } from '../../parts/table.tsx';
import { codeText, costOrNone, derivedCostText, NONE, numberText, sampleText } from '../../words.ts';
import { drawComparison } from './model-comparisons.tsx';

const AGENT: TableColumn<AgentRow> = {
  title: 'Agent',
  cell: ({ agent, role }) => <Spans text={[toned('strong', agent), toned('dim', ` as ${role}`)]} />,
  notes: ({ model }) => [model],
};

const RECORD: TableColumn<AgentRow>[] = [
  AGENT,
  figureColumn('Runs', ({ runs }) => numberText(runs)),
  figureColumn('Cost', ({ cost }) => costOrNone(cost)),
  figureColumn('Per run', (row) => derivedCostText(row.cost_per_run_usd, row.cost)),
  figureColumn('Mean time', ({ duration_ms: { mean } }) => (mean === null ? NONE : duration(mean))),
  rateColumn('First pass', (row) => row.first_pass),
  rateColumn('Contradicted', (row) => row.contradicted),
];

const BELIEFS: TableColumn<AgentRow>[] = [
  AGENT,
  ...CONFIDENCES.map((level) => rateColumn(codeText(level), (row: AgentRow) => row.calibration[level].false_rate)),
];

const WHO_APPEARS =
  'An agent appears here once it has worked on a stage. Plans, runs of verify and chains from NeuralRelay 1.2 do not count.';

export function Agents(): JSX.Element {
  return (
    <ReportPage title="Agents and models" about="What each costs, and how far its word can be trusted">
      {(report) => {
        if (report.agents.length > 0) return <Records report={report} />;
        if (report.runs === 0 && sectionsApart(report).length === 0) return <NoRuns />;
        return <Empty icon="info" title="No agent's work has been measured" text={WHO_APPEARS} />;
      }}
    </ReportPage>
  );
}

function Records({ report }: { report: Report }): JSX.Element {
  return (
    <>
      <div class="columns">
        <BarsCard
          title="Contradicted claims"
          about={`Git or the tests showed ${sampleText(report.contradicted)} checkable claims to be untrue`}
          bars={contradictionBars(report.agents)}
          empty="No claim could be checked."
        />
        <Calibration report={report} />
      </div>
      {report.model_comparisons.map(drawComparison)}
      <TableCard
        label="Each agent on each model"
        about="Not adjusted for difficulty: a model that gets the easy tasks looks better than it is"
        columns={RECORD}
        rows={report.agents}
      />
      <p class="note">
        A developer's first pass is a run that succeeds without rework. Any other agent's is a handoff that needs no
        repair.
      </p>
      <CostKey costs={report.agents.map(({ cost }) => cost)} />
    </>
  );
}

function contradictionBars(agents: readonly AgentRow[]): Bar[] {
  const bars = agents.flatMap(({ agent, role, model, contradicted }) => {
    if (contradicted.rate === null) return [];
    const hasOtherRole = agents.some((other) => other.agent === agent && other.role !== role);
    const name = `${agent}${hasOtherRole ? ` as ${role}` : ''} · ${model}`;
    return rateBar(name, contradicted);
  });
  return longestFirst(bars);
}

function Calibration({ report: { calibration, agents } }: { report: Report }): JSX.Element {
  const believers = agents.filter((row) => CONFIDENCES.some((level) => row.calibration[level].false_rate.of > 0));
  const bars = CONFIDENCES.map((level) => rateBar(`${codeText(level)} confidence`, calibration[level].false_rate));
  return (
    <BarsCard
      title="Calibration"
      about="How often a belief turned out false. High confidence should be wrong least."
      bars={believers.length > 0 ? bars : []}
      empty="No belief has been settled."
    >
      <DataTable label="Calibration by agent" columns={BELIEFS} rows={believers} />
    </BarsCard>
  );
}
