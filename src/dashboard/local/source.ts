// This machine's runs, read from their chain folders.
import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { dayOf, type RunSummary, withoutUsage } from '../../analytics/summary.ts';
import type { RunEvent } from '../../chain/events.ts';
import type { KnownProject } from '../../chain/known-projects.ts';
import { type OpenedRun, openChain } from '../../chain/open.ts';
import { type ChainStore, isChainId } from '../../chain/store.ts';
import { diffOf } from '../../engine/diff.ts';
import { summaryOfOpened } from '../../history/summaries.ts';
import { UserError } from '../../support/errors.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import type { ListedProject, ListedRun } from '../api.ts';
import type { Period, ProjectDays, RunQuery, Source } from '../source.ts';
import { ProjectReader, type ProjectRuns, storeAt } from './project-reader.ts';
import { runDetail } from './run-detail.ts';

type LocalProject = ListedProject & { path: string };
type Read = ProjectRuns & { project: LocalProject };
/** `counted` lacks the runs that are left to another project. */
type Shown = Read & { counted: RunSummary[] };

/** `known` is asked each time, so that a project's first run shows without a restart. */
export function localSource(known: () => KnownProject[]): Source {
  const projects = (id: string | undefined): LocalProject[] =>
    named(known()).filter((project) => id === undefined || project.id === id);
  const readers = new Map<string, ProjectReader>();
  const readerOf = ({ path }: LocalProject): ProjectReader => {
    const reader = readers.get(path) ?? new ProjectReader(path);
    readers.set(path, reader);
    return reader;
  };
  const read = async (id: string | undefined): Promise<Shown[]> =>
    withoutCopies(
      await Promise.all(projects(id).map(async (project) => ({ project, ...(await readerOf(project).read()) }))),
    );
  return {
    projects: async (period) =>
      (await read(period.project)).map((one) => projectDays(one, readerOf(one.project), period)),
    async runs(query) {
      const all = (await read(query.project)).flatMap((one) => matchingRuns(one, query)).toSorted(newestFirst);
      return { runs: all.slice(query.offset, query.offset + query.limit), total: all.length };
    },
    async run(id, key) {
      const [project] = projects(id);
      const found = project && (await findChain(project, key));
      if (!project || !found) return undefined;
      const summarised = summaryOfOpened(found.store, key, found.run);
      if (summarised.kind === 'unreadable') throw new UserError(summarised.problem);
      const hidden = projectHidesUsage(project.path);
      const detail = runDetail(hidden ? runWithoutUsage(found.run) : found.run, found.events);
      return { project, key, summary: hidden ? withoutUsage(summarised.summary) : summarised.summary, detail };
    },
    async diff(id, key) {
      const [project] = projects(id);
      const found = project && (await findChain(project, key));
      if (!found) return undefined;
      const diff = await diffOf(found.run, found.store);
      return 'patches' in diff ? { files: diff.patches, why_not: null } : { files: null, why_not: diff.whyNot };
    },
  };
}

/** By its folder, and by the one above too where two folders have the same name. */
function named(known: readonly KnownProject[]): LocalProject[] {
  const distinct = [...new Map(known.map((project) => [project.id, project])).values()];
  return distinct.map(({ id, root }) => {
    const shared = distinct.some((other) => other.id !== id && basename(other.root) === basename(root));
    return { id, name: shared ? `${basename(dirname(root))}/${basename(root)}` : basename(root), path: root };
  });
}

/** A copied folder has the runs of the original. Each counts once: where it has got furthest, else in the older folder. */
function withoutCopies(projects: readonly Read[]): Shown[] {
  const madeAt = ({ project }: Read): number => statSync(project.path, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  const kept = new Map<string, RunSummary>();
  for (const run of projects.toSorted((a, b) => madeAt(a) - madeAt(b)).flatMap(({ summaries }) => summaries)) {
    // A chain of 1.2 has no record of its times, which a copy may change.
    const identity = `${run.id} ${run.self_reported || run.started_at} ${run.title}`;
    const twin = kept.get(identity);
    if (twin === undefined || (!run.self_reported && run.updated_at > twin.updated_at)) kept.set(identity, run);
  }
  const counted = new Set(kept.values());
  return projects.map((one) => ({ ...one, counted: one.summaries.filter((run) => counted.has(run)) }));
}

function projectDays(
  { project, summaries, counted, skipped }: Shown,
  reader: ProjectReader,
  period: Period,
): ProjectDays {
  const lastRunAt =
    summaries
      .map(({ started_at }) => started_at)
      .toSorted()
      .at(-1) ?? null;
  const within = counted.filter((one) => isIn(period, one));
  const copies = summaries.filter((one) => isIn(period, one)).length - within.length;
  return { project, lastRunAt, days: reader.tallyByDay(within), skipped, copies };
}

function matchingRuns({ project, counted, tasks }: Shown, query: RunQuery): ListedRun[] {
  const found = counted.filter((one) => matches(query, one, tasks.get(one.id) ?? ''));
  return found.map((summary) => ({ project, key: summary.id, summary }));
}

function newestFirst({ summary: a }: ListedRun, { summary: b }: ListedRun): number {
  return Number(a.started_at < b.started_at) - Number(a.started_at > b.started_at);
}

function isIn({ since }: Period, summary: RunSummary): boolean {
  return since === undefined || dayOf(summary) >= since;
}

function matches(query: RunQuery, summary: RunSummary, task: string): boolean {
  const text = query.words.length > 0 ? `${summary.id} ${task}`.toLowerCase() : '';
  return (
    isIn(query, summary) &&
    (query.status === undefined || summary.status === query.status) &&
    (query.model === undefined || summary.stages.some(({ model }) => model === query.model)) &&
    query.words.every((word) => text.includes(word))
  );
}

async function findChain(
  project: LocalProject,
  key: string,
): Promise<{ store: ChainStore; run: OpenedRun; events: RunEvent[] } | undefined> {
  // The key comes from a URL, and is about to be part of a path.
  if (!isChainId(key)) return undefined;
  const store = await storeAt(project.path);
  const chain = openChain(store, key);
  if (chain.kind === 'unreadable') throw new UserError(chain.problem);
  return chain.kind === 'empty' ? undefined : { store, run: chain.run, events: chain.events };
}
