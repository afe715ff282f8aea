import { once } from 'node:events';
import { rememberProject } from '../../chain/known-projects.ts';
import { listChainIds } from '../../chain/store.ts';
import { readPort } from '../../dashboard/listen.ts';
import { announce, backgroundDashboard, stopBackground } from '../../dashboard/local/background.ts';
import { type Address, linkTo, toPrint } from '../../dashboard/local/key.ts';
import { type LocalOptions, serveLocally } from '../../dashboard/local/serve.ts';
import { succeeds, UserError } from '../../support/errors.ts';
import { hint } from '../../support/text.ts';
import { handOver, takeOrder } from '../driving/detach.ts';
import { type JsonFlag, show, warn } from '../output.ts';
import { currentStore } from '../project.ts';
import { stoppable } from '../stoppable.ts';

interface DashboardFlags extends JsonFlag {
  port?: string;
  detach?: boolean;
  stop?: boolean;
}

type Order = Omit<LocalOptions, 'log'>;

export async function dashboard(flags: DashboardFlags): Promise<void> {
  if (flags.stop) return stop(flags);
  const port = flags.port === undefined ? undefined : readPort(flags.port);
  const store = await currentStore();
  // Its chains may be from 1.2, or copied here, so that no run has made it known.
  const roots = listChainIds(store).length > 0 ? [store.root] : [];
  roots.forEach(rememberProject);
  await stopKeyless();
  if (flags.detach || (port === undefined && backgroundDashboard())) return detach({ port, roots }, flags);
  await serveUntilStopped({ port, roots }, (address) => {
    // A home that cannot be written is no reason not to serve.
    succeeds(() => announce(address, 'terminal'));
    tell(address, 'Ctrl-C', flags);
  });
}

/** The hidden `dashboard-detached` command. */
export function dashboardDetached(): Promise<void> {
  return takeOrder<Order, Address>((order, begun) =>
    serveUntilStopped(order, ({ url, key }) => {
      announce({ url, key }, 'background');
      begun({ url, key });
    }),
  );
}

async function serveUntilStopped(order: Order, onServing: (address: Address) => void): Promise<void> {
  await stoppable(async (signal) => {
    const server = await serveLocally({ ...order, log: warn });
    try {
      onServing(server);
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await server.close();
    }
  });
}

async function detach(order: Order, flags: DashboardFlags): Promise<void> {
  const stopping = `\`${hint('dashboard --stop')}\``;
  const serving = backgroundDashboard();
  if (serving && order.port && !serving.url.endsWith(`:${order.port}`))
    throw new UserError(`The dashboard is already at ${serving.url}. To move it, first run ${stopping}.`);
  tell(serving ?? (await startInBackground(order)), stopping, flags);
}

export async function startInBackground(order: Order): Promise<Address> {
  await stopKeyless();
  return handOver<Address>('dashboard-detached', order);
}

/** One that was started before an upgrade has no key, and would go on showing everything to everyone. */
async function stopKeyless(): Promise<void> {
  if (!backgroundDashboard()?.key) await stopBackground();
}

function tell(address: Address, ending: string, flags: DashboardFlags): void {
  const { url, key } = toPrint(address, flags);
  const power =
    key === address.key
      ? 'It can also steer runs, so keep it to yourself.'
      : `It only reads. To steer a run, use \`${hint('open')}\`.`;
  const link = linkTo({ url, key });
  const said = `The dashboard is at ${link}\nOnly this machine can reach it, and only with that link. ${ending} ends it.\n${power}`;
  show(flags, { url, key, link }, said);
}

async function stop(flags: DashboardFlags): Promise<void> {
  const url = (await stopBackground())?.url;
  const said = url ? `Ended the dashboard at ${url}` : 'No dashboard is running in the background.';
  show(flags, { stopped: url ?? null }, said);
}
