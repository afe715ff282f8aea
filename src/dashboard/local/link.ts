// Where a run's page is. Commands that only show a run call this, so it must load nothing of the server.
import { knownProjects, projectAt } from '../../chain/known-projects.ts';
import type { ChainStore } from '../../chain/store.ts';
import { orUndefined } from '../../support/errors.ts';
import { runPath } from '../run-path.ts';
import { runningDashboard } from './background.ts';

/**
 * Undefined where no dashboard shows the project. The link has no key, since a run's output ends up in logs, pull
 * requests and an agent's context. It works in a browser that has been given the key, as by `neuralrelay open`.
 */
export function pageLink(store: ChainStore, id: string): string | undefined {
  const serving = runningDashboard();
  const project = serving && orUndefined(() => projectAt(store.root).id);
  const shown = project && orUndefined(knownProjects)?.find((known) => known.id === project);
  return shown ? serving.url + runPath(shown.id, id) : undefined;
}
