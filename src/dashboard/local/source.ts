// This machine's runs, read from their chain folders.

import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { dayOf, type RunSummary } from '../../analytics/summary.ts';
import type { RunEvent } from '../../chain/events.ts';
import type { KnownProject } from '../../chain/known-projects.ts';
import { type OpenedRun, openChain } from '../../chain/open.ts';
import { type ChainStore, isChainId } from '../../chain/store.ts';
import { withLiveEdits } from '../../engine/as-it-stands.ts';
import { diffOf } from '../../engine/diff.ts';
import { summaryOfOpened } from '../../history/summaries.ts';
import { UserError } from '../../support/errors.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import type { ListedProject, ListedRun } from '../api.ts';
import { noSuch } from '../http-error.ts';
import type { Period, ProjectDays, RunQuery, Source } from '../source.ts';
import { ProjectReader, type ProjectRuns, storeAt } from './project-reader.ts';
import { runDetail } from './run-detail.ts';

type LocalProject = ListedProject & { path: string };
type Read = ProjectRuns & { project: LocalProject; reader: ProjectReader };
/** `counted` lacks the runs that are left to another project. */
type Shown = Read & { counted: RunSummary[] };

export interface FoundRun {
  project: LocalProject;
  store: ChainStore;
  /** Without its usage, where the project hides that. */
  run: OpenedRun;
  events: RunEvent[];
}

/** `known` is asked each time, so that a project's first run shows without a restart. */
export function localSource(known: () => KnownProject[]): Source {
  const readers = new Map<string, ProjectReader>();
  const readOne = async (project: LocalProject): Promise<Read> => {
    const reader = readers.get(project.path) ?? new ProjectReader(project.path);
    readers.set(project.path, reader);
    return { project, reader, ...(await reader.read()) };
  };
  const read = async (wanted: string | undefined): Promise<Shown[]> => {
    const projects = named(known()).filter(({ id }) => wanted === undefined || id === wanted);
    return withoutCopies(await Promise.all(projects.map(readOne)));
  };
  return {
    projects: async (period) => (await read(period.project)).map((one) => projectDays(one, period)),
    async runs(query) {
      const all = (await read(query.project)).flatMap((one) => matchingRuns(one, query)).toSorted(newestFirst);
      return { runs: all.slice(query.offset, query.offset + query.limit), total: all.length };
    },
    async run(id, key) {
      const { project, store, run, events } = await findRun(known(), id, key);
      const found = summaryOfOpened(store, key, run);
      if (found.kind === 'unreadable') throw new UserError(found.problem);
      return { project, key, summary: found.summary, detail: runDetail(run, events, store.root) };
    },
    async diff(id, key) {
      const { run, store } = await findRun(known(), id, key);
      const diff = await diffOf(await withLiveEdits(run, store), store);
      return 'patches' in diff ? { files: diff.patches, why_not: null } : { files: null, why_not: diff.whyNot };
    },
  };
}

export async function findRun(known: readonly KnownProject[], id: string, key: string): Promise<FoundRun> {
  const project = named(known).find((one) => one.id === id);
  // The key comes from a URL, and is about to be part of a path.
  if (project === undefined || !isChainId(key)) throw noSuch('run');
  const store = await storeAt(project.path);
  const chain = openChain(store, key);
  if (chain.kind === 'empty') throw noSuch('run');
  if (chain.kind === 'unreadable') throw new UserError(chain.problem);
  const run = projectHidesUsage(store.root) ? runWithoutUsage(chain.run) : chain.run;
  return { project, store, run, events: chain.events };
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

function projectDays({ project, reader, summaries, counted, skipped }: Shown, period: Period): ProjectDays {
  const starts = summaries.map(({ started_at }) => started_at).toSorted();
  const within = counted.filter((one) => isIn(period, one));
  const copies = summaries.filter((one) => isIn(period, one)).length - within.length;
  return { project, lastRunAt: starts.at(-1) ?? null, days: reader.tallyByDay(within), skipped, copies };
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
