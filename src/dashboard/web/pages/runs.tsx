import type { JSX } from 'preact';
import { unique } from '../../../support/collections.ts';
import { count, duration } from '../../../support/text.ts';
import { joinWords } from '../../../views/figures.ts';
import type { ListedRun, RunsAnswer } from '../../api.ts';
import { runPath } from '../../run-path.ts';
import { Badge, runLook, STATUS_ICONS, Tag } from '../parts/badge.tsx';
import { Card } from '../parts/card.tsx';
import { CostKey } from '../parts/figures.tsx';
import { Filter, type FilterOption } from '../parts/filter.tsx';
import { Page } from '../parts/page.tsx';
import { type NoteText, Quoted } from '../parts/quoted.tsx';
import { allTime, NoRuns, PeriodFilter, ProjectFilter, pageScope, useApiScope, useReport } from '../parts/scope.tsx';
import { Search } from '../parts/search.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { DataTable, figureColumn, type TableColumn } from '../parts/table.tsx';
import { type Polled, useAnswer } from '../state/answer.ts';
import { changed, parameter, type Query, withQuery } from '../state/location.ts';
import { useMode } from '../state/server.ts';
import { codeText, costOrNone, momentText, NONE, numberText, runTitle } from '../words.ts';

const PAGE_SIZE = 25;
const LATEST = 5;
const LIVE_PACE_MS = 3000;

const SEARCHED = {
  local: "each run's id and its whole task",
  team: "each run's id, who pushed it, and the first line of its task, which is all that a team server has",
};

const STATUS_OPTIONS = [...STATUS_ICONS.keys()].map((status): FilterOption => [status, codeText(status)]);

const COLUMNS: TableColumn<ListedRun>[] = [
  { title: 'Task', kind: 'wide', cell: taskLink, notes: taskNotes },
  { title: 'Status', kind: 'tight', cell: ({ summary }) => <Badge {...runLook(summary)} /> },
  { title: 'Started', kind: 'tight', cell: ({ summary }) => momentText(summary.started_at) },
  figureColumn('Time', ({ summary: { duration_ms: ms } }) => (ms === null ? NONE : duration(ms))),
  figureColumn('Quality', ({ summary }) => summary.scores.quality ?? NONE),
  figureColumn('Cost', ({ summary }) => (summary.self_reported ? <Tag>self-reported</Tag> : costOrNone(summary.cost))),
];

function taskLink({ project, key, summary }: ListedRun): JSX.Element {
  return (
    <a class="clamped" href={runPath(project.id, key)}>
      <Quoted text={runTitle(summary)} />
    </a>
  );
}

function taskNotes({ project, pushed_by: pusher, summary }: ListedRun): NoteText[] {
  const { id, rework_cycles: cycles, command } = summary;
  const kind = (command === 'verify' || command === 'plan') && command;
  return [joinWords([project.name, pusher && `by ${pusher}`, id, kind, cycles > 0 && count(cycles, 'rework cycle')])];
}

function useRuns(query: Query): Polled<RunsAnswer> {
  const mode = useMode();
  return useAnswer<RunsAnswer>(withQuery('runs', query), () => (mode === 'local' ? LIVE_PACE_MS : undefined));
}

function RunTable({ runs }: Pick<RunsAnswer, 'runs'>): JSX.Element {
  return <DataTable label="Runs" columns={COLUMNS} rows={runs} keyOf={(run) => run.project.id + run.key} />;
}

/** For the overview. */
export function LatestRuns(): JSX.Element {
  const answer = useRuns({ ...useApiScope(), limit: LATEST });
  return (
    <Card title="Latest runs" aside={<a href={withQuery('/runs', pageScope())}>All runs</a>}>
      <Loaded answer={answer}>{({ runs }) => <RunTable runs={runs} />}</Loaded>
    </Card>
  );
}

export function Runs(): JSX.Element {
  const mode = useMode();
  const filters = { q: parameter('q'), status: parameter('status'), model: parameter('model') };
  const searching = Boolean(filters.q?.trim());
  const within = useApiScope(searching);
  const page = Math.max(1, Number.parseInt(parameter('page') ?? '', 10) || 1);
  const answer = useRuns({ ...within, ...filters, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  const { agents = [], by_model: billed = [] } = useReport().data ?? {};
  // Agents have a model even where usage is hidden, but an escalated row names a pair.
  const worked = agents.filter(({ escalated }) => !escalated).map(({ model }) => model);
  const models = unique([...worked, ...billed.map(({ name }) => name)]).toSorted();
  const modelOptions = models.map((model): FilterOption => [model, model]);
  const filtered = Object.values(filters).some(Boolean);

  return (
    <Page title="Runs" about="Newest first">
      <div class="filters row wrap toolbar">
        <Search />
        <ProjectFilter />
        <Filter name="status" label="Status" options={[['', 'Any status'], ...STATUS_OPTIONS]} />
        <Filter name="model" label="Model" options={[['', 'Any model'], ...modelOptions]} />
        <PeriodFilter searching={searching} />
      </div>
      {filtered && (searching || within.since) && (
        <p class="note toolbar">
          {searching && `The search looks in ${SEARCHED[mode]}. `}
          {within.since && (
            <>
              Runs before this period are left out. <a href={allTime().href}>{allTime().label}</a>
            </>
          )}
        </p>
      )}
      <Loaded answer={answer}>
        {({ runs, total }) => {
          if (runs.length > 0) return <Results runs={runs} total={total} page={page} />;
          return <NoRuns>{(filtered || total > 0) && <NoMatch pastTheEnd={total > 0} />}</NoRuns>;
        }}
      </Loaded>
    </Page>
  );
}

function Results({ runs, total, page }: RunsAnswer & { page: number }): JSX.Element {
  const before = (page - 1) * PAGE_SIZE;
  const last = Math.min(total, before + PAGE_SIZE);
  const range = `${numberText(before + 1)}–${numberText(last)}`;
  return (
    <>
      <div class="card">
        <RunTable runs={runs} />
      </div>
      <nav class="pager row" aria-label="Pages">
        <p class="dim" role="status">
          {total > PAGE_SIZE ? `${range} of ${numberText(total)} runs` : count(total, 'run')}
        </p>
        {total > PAGE_SIZE && <PageLink page={page > 1 ? page - 1 : null} label="Newer" />}
        {total > PAGE_SIZE && <PageLink page={last < total ? page + 1 : null} label="Older" />}
      </nav>
      <CostKey costs={runs.map(({ summary }) => summary.cost)} />
    </>
  );
}

/** One that leads nowhere stays a link, to this page, so that it keeps the keyboard's focus. */
function PageLink({ page, label }: { page: number | null; label: string }): JSX.Element {
  const href = changed(page === null ? {} : { page: page > 1 ? page : null });
  return (
    <a class="button" href={href} aria-disabled={page === null} onClick={() => page !== null && scrollTo(0, 0)}>
      {label}
    </a>
  );
}

function NoMatch({ pastTheEnd }: { pastTheEnd: boolean }): JSX.Element {
  const way = pastTheEnd
    ? { href: changed({ page: null }), label: 'Go to the first' }
    : { href: withQuery('/runs', pageScope()), label: 'Clear the filters' };
  return (
    <div role="status">
      <Empty icon="search" title={pastTheEnd ? 'There is no such page' : 'No run matches'} way={way} />
    </div>
  );
}
