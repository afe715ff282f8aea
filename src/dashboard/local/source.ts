// This machine's runs, read from their chain folders at each request.
import { basename, dirname } from 'node:path';
import { dayOf, type RunSummary, withoutUsage } from '../../analytics/summary.ts';
import { tallyByDay } from '../../analytics/tally.ts';
import type { KnownProject } from '../../chain/known-projects.ts';
import { openChain, type ReadableChain } from '../../chain/open.ts';
import { chainFolder, isChainId, loadRun, type Store } from '../../chain/store.ts';
import { chainWithoutUsage, projectHidesUsage } from '../../cli/hidden-usage.ts';
import { legacyDetail, runDetail } from '../../cli/views/run-detail.ts';
import { readHandoffDir } from '../../config/handoff-dir.ts';
import { diffOf } from '../../engine/diff.ts';
import { summariesOf, summaryOf } from '../../engine/summaries.ts';
import { errorMessage, UserError } from '../../support/errors.ts';
import type { ListedRun, Project, Skipped } from '../api.ts';
import type { Period, RunQuery, Source } from '../source.ts';

type LocalProject = Project & { path: string };

/** `known` is asked each time, so that a project's first run shows without a restart. */
export function localSource(known: () => KnownProject[]): Source {
  const projects = (id: string | undefined): LocalProject[] =>
    named(known()).filter((project) => id === undefined || project.id === id);
  return {
    projects: (period) =>
      Promise.all(
        projects(period.project).map(async (project) => {
          const { summaries, skipped } = await readProject(project);
          const lastRunAt =
            summaries
              .map(({ started_at }) => started_at)
              .toSorted()
              .at(-1) ?? null;
          return { project, lastRunAt, days: tallyByDay(summaries.filter((one) => isIn(period, one))), skipped };
        }),
      ),
    async runs(query) {
      const lists = await Promise.all(projects(query.project).map((project) => matchingRuns(project, query)));
      const all = lists.flat().toSorted((a, b) => b.summary.started_at.localeCompare(a.summary.started_at));
      return { runs: all.slice(query.offset, query.offset + query.limit), total: all.length };
    },
    async run(id, key) {
      const [project] = projects(id);
      const found = project && (await findChain(project, key));
      const summarised = found && summaryOf(found.store, key);
      if (!project || !found || summarised?.kind !== 'summary') return undefined;
      const hidden = projectHidesUsage(project.path);
      const chain = hidden ? chainWithoutUsage(found.chain) : found.chain;
      const detail =
        chain.kind === 'run'
          ? runDetail(chain.run, loadRun(chainFolder(found.store, key)).events)
          : legacyDetail(chain.chain);
      return { project, key, summary: hidden ? withoutUsage(summarised.summary) : summarised.summary, detail };
    },
    async diff(id, key) {
      const [project] = projects(id);
      const found = project && (await findChain(project, key));
      if (!found) return undefined;
      const diff = await diffOf(found.chain, found.store);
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

async function storeOf({ path }: LocalProject): Promise<Store> {
  return { root: path, handoffDir: await readHandoffDir(path) };
}

/** One project that cannot be read must not hide the others. */
async function readProject(project: LocalProject): Promise<{ summaries: RunSummary[]; skipped: Skipped[] }> {
  try {
    const found = [...summariesOf(await storeOf(project))];
    const summaries = found.flatMap((one) => (one.kind === 'summary' ? one.summary : []));
    return {
      summaries: projectHidesUsage(project.path) ? summaries.map(withoutUsage) : summaries,
      skipped: found.flatMap((one) => (one.kind === 'unreadable' ? { id: one.id, problem: one.problem } : [])),
    };
  } catch (error) {
    return { summaries: [], skipped: [{ id: project.name, problem: errorMessage(error) }] };
  }
}

async function matchingRuns(project: LocalProject, query: RunQuery): Promise<ListedRun[]> {
  const { summaries } = await readProject(project);
  return summaries.filter((one) => matches(query, one)).map((summary) => ({ project, key: summary.id, summary }));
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
): Promise<{ store: Store; chain: ReadableChain } | undefined> {
  // The key comes from a URL, and is about to be part of a path.
  if (!isChainId(key)) return undefined;
  const store = await storeOf(project);
  const chain = openChain(store, key);
  if (chain.kind === 'unreadable') throw new UserError(chain.problem);
  return chain.kind === 'empty' ? undefined : { store, chain };
}
