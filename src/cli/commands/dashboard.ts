import { once } from 'node:events';
import { rememberProject } from '../../chain/known-projects.ts';
import { listChainIds } from '../../chain/store.ts';
import { readPort } from '../../dashboard/listen.ts';
import { announce, backgroundDashboard, startInBackground, stopBackground } from '../../dashboard/local/background.ts';
import { serveLocally } from '../../dashboard/local/serve.ts';
import { UserError } from '../../support/errors.ts';
import { hint } from '../../support/hint.ts';
import { print, printJson, warn } from '../output.ts';
import { currentStore } from '../project.ts';
import { stoppable } from '../stoppable.ts';

interface DashboardFlags {
  port?: string;
  detach?: boolean;
  stop?: boolean;
  /** Given to the process that `--detach` starts. */
  announce?: boolean;
  json?: boolean;
}

export async function dashboard(flags: DashboardFlags): Promise<number> {
  if (flags.stop) return stop(flags);
  const port = flags.port === undefined ? undefined : readPort(flags.port);
  const store = await currentStore();
  // Its chains may be from 1.2, or copied here, so that no run has made it known.
  const roots = listChainIds(store).length > 0 ? [store.root] : [];
  roots.forEach(rememberProject);
  if (flags.detach) return detach(port, flags);

  await stoppable(async (signal) => {
    const server = await serveLocally({ port, roots, log: warn });
    try {
      if (flags.announce) announce(server.url);
      tell(server.url, 'Ctrl-C', flags);
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await server.close();
    }
  });
  return 0;
}

async function detach(port: number | undefined, flags: DashboardFlags): Promise<number> {
  const stopping = `\`${hint('dashboard --stop')}\``;
  const serving = backgroundDashboard();
  if (serving && port && !serving.url.endsWith(`:${port}`))
    throw new UserError(`The dashboard is already at ${serving.url}. To move it, first run ${stopping}.`);
  tell((serving ?? (await startInBackground(port))).url, stopping, flags);
  return 0;
}

function tell(url: string, ending: string, { json }: DashboardFlags): void {
  if (json) printJson({ url });
  else print(`The dashboard is at ${url}\nOnly this machine can reach it. ${ending} ends it.`);
}

async function stop({ json }: DashboardFlags): Promise<number> {
  const stopped = await stopBackground();
  if (json) printJson({ stopped: stopped?.url ?? null });
  else print(stopped ? `Ended the dashboard at ${stopped.url}` : 'No dashboard is running in the background.');
  return 0;
}
