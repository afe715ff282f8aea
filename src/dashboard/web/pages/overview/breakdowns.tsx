import type { JSX } from 'preact';
import { costText, tokensText } from '../../../../analytics/format.ts';
import type { CostRow, CountRow, Report } from '../../../../analytics/report.ts';
import { totalTokens } from '../../../../protocol/usage.ts';
import { count } from '../../../../support/text.ts';
import { readingSection } from '../../../../views/reading.ts';
import { type Bar, BarsCard } from '../../charts/bars.tsx';
import { type Look, statusLook } from '../../parts/badge.tsx';
import { Sections } from '../../parts/blocks.tsx';
import { pageScope } from '../../parts/scope.tsx';
import { type Query, withQuery } from '../../state/location.ts';
import { codeText, numberText } from '../../words.ts';

export function Breakdowns({ report }: { report: Report }): JSX.Element {
  const runsWith = (filter: Query): string => withQuery('/runs', { ...pageScope(), ...filter });
  const models = report.by_model.map((row) => ({ ...costBar(row), href: runsWith({ model: row.name }) }));
  const outcomes = Object.entries(report.by_status).flatMap(([status, runs]) => {
    const unverified = report.unverified_by_status[status] ?? 0;
    const bar = ({ label, tone }: Look, amount: number): Bar[] =>
      amount > 0 ? [{ name: label, tone, amount, text: numberText(amount), href: runsWith({ status }) }] : [];
    return [...bar(statusLook(status), runs - unverified), ...bar(statusLook(status, true), unverified)];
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
        <BarsCard title="Review issues" about="Raised by reviewers, by category" bars={issues} />
        <BarsCard title="Bugs" about="Found by testers and auditors, by severity" bars={bugs} />
      </div>
      <div class="columns">
        <BarsCard title="Findings" about="What the engine saw for itself, in git and in the checks" bars={findings} />
        <Sections document={readingSection(report.reading)} />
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
