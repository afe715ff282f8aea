// This machine's runs, read from their chain folders.
import { basename, dirname } from 'node:path';
import { dayOf, type RunSummary, withoutUsage } from '../../analytics/summary.ts';
import type { KnownProject } from '../../chain/known-projects.ts';
import { type OpenedRun, openChain } from '../../chain/open.ts';
import { type ChainStore, chainFolder, isChainId, loadRun } from '../../chain/store.ts';
import { diffOf } from '../../engine/diff.ts';
import { summaryOf } from '../../history/summaries.ts';
import { UserError } from '../../support/errors.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import type { ListedProject, ListedRun } from '../api.ts';
import type { Period, ProjectDays, RunQuery, Source } from '../source.ts';
import { ProjectReader, storeAt } from './project-reader.ts';
import { runDetail } from './run-detail.ts';

type LocalProject = ListedProject & { path: string };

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
  return {
    projects: (period) =>
      Promise.all(projects(period.project).map((project) => projectDays(project, readerOf(project), period))),
    async runs(query) {
      const lists = projects(query.project).map((project) => matchingRuns(project, readerOf(project), query));
      const all = (await Promise.all(lists)).flat().toSorted(newestFirst);
      return { runs: all.slice(query.offset, query.offset + query.limit), total: all.length };
    },
    async run(id, key) {
      const [project] = projects(id);
      const found = project && (await findChain(project, key));
      const summarised = found && summaryOf(found.store, key);
      if (!project || !found || summarised?.kind !== 'summary') return undefined;
      const hidden = projectHidesUsage(project.path);
      const events = found.run.selfReported ? [] : loadRun(chainFolder(found.store, key)).events;
      const detail = runDetail(hidden ? runWithoutUsage(found.run) : found.run, events);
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

async function projectDays(project: ListedProject, reader: ProjectReader, period: Period): Promise<ProjectDays> {
  const { summaries, skipped } = await reader.read();
  const starts = summaries.map(({ started_at }) => started_at);
  const days = reader.tallyByDay(summaries.filter((one) => isIn(period, one)));
  return { project, lastRunAt: starts.toSorted().at(-1) ?? null, days, skipped };
}

async function matchingRuns(project: ListedProject, reader: ProjectReader, query: RunQuery): Promise<ListedRun[]> {
  const { summaries } = await reader.read();
  return summaries.filter((one) => matches(query, one)).map((summary) => ({ project, key: summary.id, summary }));
}

function newestFirst({ summary: a }: ListedRun, { summary: b }: ListedRun): number {
  return Number(a.started_at < b.started_at) - Number(a.started_at > b.started_at);
}

function isIn({ since }: Period, summary: RunSummary): boolean {
  return since === undefined || dayOf(summary) >= since;
}

function matches(query: RunQuery, summary: RunSummary): boolean {
  const text = `${summary.id} ${summary.title}`.toLowerCase();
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
): Promise<{ store: ChainStore; run: OpenedRun } | undefined> {
  // The key comes from a URL, and is about to be part of a path.
  if (!isChainId(key)) return undefined;
  const store = await storeAt(project.path);
  const chain = openChain(store, key);
  if (chain.kind === 'unreadable') throw new UserError(chain.problem);
  return chain.kind === 'empty' ? undefined : { store, run: chain.run };
}
