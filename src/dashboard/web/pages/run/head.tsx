// The top of a run's page: what it is, and where it stands.
import type { JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import { joinWords } from '../../../../views/figures.ts';
import { statusLabel } from '../../../../views/status-line.ts';
import type { RunAnswer } from '../../../api.ts';
import { Badge, type Look, runLook, Tag } from '../../parts/badge.tsx';
import { Blocks } from '../../parts/blocks.tsx';
import { Prose, Quoted } from '../../parts/quoted.tsx';
import { withQuery } from '../../state/location.ts';
import { codeText, momentText, runTitle } from '../../words.ts';

export function Head({ run }: { run: RunAnswer }): JSX.Element {
  const { project, summary, detail } = run;
  return (
    <header class="run-head">
      <nav class="dim" aria-label="Breadcrumb">
        <a href="/runs">Runs</a> / <Quoted text={project.name} href={withQuery('/runs', { project: project.id })} /> /{' '}
        <Quoted text={summary.id} />
      </nav>
      <h1>
        <Prose text={runTitle(summary)} />
      </h1>
      <p class="row dim">
        <span role="status">
          <Badge {...lookOf(summary)} />
        </span>
        {summary.self_reported && <Tag>self-reported</Tag>}
        <Quoted
          text={joinWords([
            momentText(summary.started_at),
            run.pushed_by && `pushed by ${run.pushed_by}`,
            summary.command === 'start' ? summary.pipeline : summary.command,
            summary.complexity && `${summary.complexity} task`,
          ])}
        />
      </p>
      {detail ? (
        <Blocks blocks={detail.account.opening} />
      ) : (
        summary.reason_code && (
          <p>
            <Quoted text={codeText(summary.reason_code)} />
          </p>
        )
      )}
      {detail && detail.task.trim() !== summary.title && (
        <details>
          <summary class="dim">The whole task</summary>
          <p>
            <Quoted text={detail.task} />
          </p>
        </details>
      )}
    </header>
  );
}

function lookOf(summary: RunSummary): Look {
  const { word, tone } = statusLabel(summary);
  return summary.self_reported ? runLook(summary) : { icon: runLook(summary).icon, label: codeText(word), tone };
}
