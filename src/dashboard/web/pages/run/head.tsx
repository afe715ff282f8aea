// The top of a run's page: what it is, and where it stands.
import type { JSX } from 'preact';
import { joinWords } from '../../../../views/figures.ts';
import type { RunAnswer } from '../../../api.ts';
import { Badge, runLook, Tag } from '../../parts/badge.tsx';
import { Blocks } from '../../parts/blocks.tsx';
import { Notes, Prose, Quoted } from '../../parts/quoted.tsx';
import { withQuery } from '../../state/location.ts';
import { codeText, momentText, runTitle } from '../../words.ts';

export function Head({ run }: { run: RunAnswer }): JSX.Element {
  const { project, summary, detail } = run;
  const facts = joinWords([
    momentText(summary.started_at),
    run.pushed_by && `pushed by ${run.pushed_by}`,
    summary.command === 'start' ? summary.pipeline : summary.command,
    summary.complexity && `${summary.complexity} task`,
  ]);
  return (
    <header class="run-head stack">
      <nav class="dim" aria-label="Breadcrumb">
        <a href="/runs">Runs</a> / <Quoted text={project.name} href={withQuery('/runs', { project: project.id })} /> /{' '}
        <Quoted text={summary.id} />
      </nav>
      <h1>
        <Prose text={runTitle(summary)} />
      </h1>
      <p class="row wrap dim">
        <span role="status">
          <Badge {...runLook(summary)} />
        </span>
        {summary.self_reported && <Tag>self-reported</Tag>}
        <Quoted text={facts} />
      </p>
      {detail ? <Blocks blocks={detail.account.opening} /> : <Notes notes={[codeText(summary.reason_code ?? '')]} />}
      {detail && detail.task.trim() !== summary.title && (
        <details>
          <summary class="dim">The whole task</summary>
          <Quoted text={detail.task} />
        </details>
      )}
    </header>
  );
}
