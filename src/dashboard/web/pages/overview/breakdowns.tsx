import type { JSX } from 'preact';
import { costText, tokensText } from '../../../../analytics/format.ts';
import type { CostRow, CountRow, ReadingRow, Report } from '../../../../analytics/report.ts';
import { totalTokens } from '../../../../protocol/usage.ts';
import { count, sizeText } from '../../../../support/text.ts';
import { type Bar, BarsCard } from '../../charts/bars.tsx';
import { type Look, statusLook, unprovenLook } from '../../parts/badge.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { pageScope } from '../../parts/scope.tsx';
import { figureColumn, TableCard, type TableColumn } from '../../parts/table.tsx';
import { withQuery } from '../../state/location.ts';
import { codeText, numberText, rateText } from '../../words.ts';

const READING: TableColumn<ReadingRow>[] = [
  { title: 'Stage', cell: ({ name }) => <Quoted text={name} /> },
  figureColumn('Read', ({ bytes }) => sizeText(bytes)),
  figureColumn('In its brief', (row) => rateText({ count: row.in_brief, of: row.bytes })),
  figureColumn('Read before', (row) => rateText({ count: row.read_earlier, of: row.bytes })),
];

export function Breakdowns({ report }: { report: Report }): JSX.Element {
  const scope = pageScope();
  const models = report.by_model.map((row) => ({
    ...costBar(row),
    href: withQuery('/runs', { ...scope, model: row.name }),
  }));
  const outcomes = Object.entries(report.by_status).flatMap(([status, runs]) => {
    const unverified = report.unverified_by_status[status] ?? 0;
    const href = withQuery('/runs', { ...scope, status });
    const bar = ({ label, tone }: Look, amount: number): Bar[] =>
      amount > 0 ? [{ name: label, tone, amount, text: numberText(amount), href }] : [];
    return [...bar(statusLook(status), runs - unverified), ...bar(unprovenLook(status), unverified)];
  });
  const stages = report.by_stage.map(costBar);
  const ofWholeCost = { full: report.usage?.cost_usd, empty: 'No usage is known for these runs.' };
  const issues = report.issue_categories.map(countBar);
  const bugs = report.bug_severities.toSorted((a, b) => gravity(b) - gravity(a)).map(countBar);
  const findings = report.findings.map(countBar);
  return (
    <>
      <div class="columns">
        <BarsCard title="Cost by stage" about="Rework included" bars={stages} {...ofWholeCost} />
        <BarsCard title="Cost by model" about="By the model that answered" bars={models} {...ofWholeCost} />
      </div>
      <div class="columns">
        <BarsCard title="Outcomes" about="Where each run stands" bars={outcomes} full={report.runs} />
        <BarsCard
          title="Review issues"
          about="Raised by reviewers, by category"
          bars={issues}
          empty="No reviewer raised an issue."
        />
        <BarsCard
          title="Bugs"
          about="Found by testers and auditors, by severity"
          bars={bugs}
          empty="No bug was found."
        />
      </div>
      <div class="columns">
        <BarsCard title="Findings" about="What the engine saw for itself, in git and in the checks" bars={findings} />
        <TableCard
          label="Re-discovery"
          about="How much of what a stage read was in its brief, or read by an earlier stage"
          columns={READING}
          rows={report.reading}
          empty="No stage's tool calls were seen."
        />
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
