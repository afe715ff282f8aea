import type { JSX } from 'preact';
import { costText, tokensText } from '../../../../analytics/format.ts';
import type { CostRow, CountRow, Report } from '../../../../analytics/report.ts';
import { totalTokens } from '../../../../protocol/usage.ts';
import { count } from '../../../../support/text.ts';
import { sizeText } from '../../../../views/figures.ts';
import { type Bar, Bars } from '../../charts/bars.tsx';
import { statusLook } from '../../parts/badge.tsx';
import { Card, Nothing } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { useScope } from '../../parts/scope.tsx';
import { DataTable, type TableColumn } from '../../parts/table.tsx';
import { withQuery } from '../../state/location.ts';
import { codeText, numberText, rateText } from '../../words.ts';

const NO_COST = 'No usage is known for these runs.';

const READING: TableColumn<Report['reading'][number]>[] = [
  { title: 'Stage', cell: ({ name }) => <Quoted text={name} /> },
  { title: 'Read', kind: 'figure', cell: ({ bytes }) => sizeText(bytes) },
  { title: 'In its brief', kind: 'figure', cell: (row) => rateText({ count: row.in_brief, of: row.bytes }) },
  { title: 'Read before', kind: 'figure', cell: (row) => rateText({ count: row.read_earlier, of: row.bytes }) },
];

export function Breakdowns({ report }: { report: Report }): JSX.Element {
  const scope = useScope();
  const models = report.by_model.map((row) => ({
    ...costBar(row),
    href: withQuery('/runs', { ...scope, model: row.name }),
  }));
  const outcomes = Object.entries(report.by_status).map(([status, runs]): Bar => {
    const { label, tone } = statusLook(status);
    return { name: label, tone, amount: runs, text: numberText(runs), href: withQuery('/runs', { ...scope, status }) };
  });
  return (
    <>
      <div class="columns">
        <Card title="Cost by stage" about="Rework included">
          <Bars bars={report.by_stage.map(costBar)} full={report.usage?.cost_usd} empty={NO_COST} />
        </Card>
        <Card title="Cost by model" about="By the model that answered">
          <Bars bars={models} full={report.usage?.cost_usd} empty={NO_COST} />
        </Card>
      </div>
      <div class="columns">
        <Card title="Outcomes" about="Where each run stands">
          <Bars bars={outcomes} full={report.runs} />
        </Card>
        <Card title="Review issues" about="Raised by reviewers, by category">
          <Bars bars={report.issue_categories.map(countBar)} empty="No reviewer raised an issue." />
        </Card>
        <Card title="Bugs" about="Found by testers and auditors, by severity">
          <Bars
            bars={report.bug_severities.toSorted((a, b) => gravity(b) - gravity(a)).map(countBar)}
            empty="No bug was found."
          />
        </Card>
      </div>
      <div class="columns">
        <Card title="Findings" about="What the engine saw for itself, in git and in the checks">
          <Bars bars={report.findings.map(countBar)} />
        </Card>
        <Card title="Re-discovery" about="How much of what a stage read was in its brief, or read by an earlier stage">
          {report.reading.length === 0 ? (
            <Nothing>No stage's tool calls were seen.</Nothing>
          ) : (
            <DataTable label="Re-discovery" columns={READING} rows={report.reading} />
          )}
        </Card>
      </div>
    </>
  );
}

function costBar(row: CostRow): Bar {
  const basis = `${tokensText(totalTokens(row.usage))} tokens`;
  return { name: row.name, amount: row.usage.cost_usd, text: costText(row), basis };
}

function countBar({ name, count: amount, runs }: CountRow): Bar {
  return { name: codeText(name), amount, text: numberText(amount), basis: `in ${count(runs, 'run')}` };
}

function gravity({ name }: CountRow): number {
  return ['low', 'medium', 'high', 'critical'].indexOf(name);
}
