import { projectAt, rememberProject } from '../../chain/known-projects.ts';
import { listKnownIds } from '../../chain/store.ts';
import { runningDashboard } from '../../dashboard/local/background.ts';
import { showInBrowser } from '../../dashboard/local/browser.ts';
import { linkTo, toPrint } from '../../dashboard/local/key.ts';
import { runPath } from '../../dashboard/run-path.ts';
import { platform } from '../../processes/platforms/current.ts';
import { UserError } from '../../support/errors.ts';
import { hint } from '../../support/text.ts';
import { type JsonFlag, show } from '../output.ts';
import { chooseChain, currentStore, emptyText } from '../project.ts';
import { startInBackground } from './dashboard.ts';

export async function open(wanted: string | undefined, flags: JsonFlag & { browser: boolean }): Promise<void> {
  const store = await currentStore();
  // Where there is no run, it opens the overview of all projects.
  const chain = wanted === undefined && listKnownIds(store).length === 0 ? undefined : chooseChain(store, wanted);
  if (chain?.kind === 'empty') throw new UserError(emptyText(chain));
  if (chain) rememberProject(store.root);
  const running = runningDashboard();
  const address = running ?? (await startInBackground({ roots: [] }));
  const path = chain ? runPath(projectAt(store.root).id, chain.id) : '/';
  // Over SSH, a browser would open on a screen that the user is not at.
  const hasScreen = !process.env.SSH_CONNECTION && platform.hasScreen(process.env);
  const opened = flags.browser && hasScreen && (await showInBrowser(linkTo(address, path)));
  // The key is printed only where the user has no other way to get it to a browser.
  const printed = toPrint(address, flags);
  const link = opened ? address.url + path : linkTo(printed, path);
  const { port } = new URL(address.url);
  const advice = [
    `Open ${link}\nThe link has the dashboard's key, so keep it to yourself.`,
    printed.key !== address.key && 'It only reads. For one that steers, run `neuralrelay open` in a terminal.',
    process.env.SSH_CONNECTION && `From your own machine, first run \`ssh -L ${port}:127.0.0.1:${port} HOST\`.`,
  ];
  const began = !running && `The dashboard now runs in the background. \`${hint('dashboard --stop')}\` ends it.`;
  const said = [...(opened ? [`Opened ${link}`] : advice), began];
  show(flags, { id: chain?.id ?? null, link, opened }, said.filter(Boolean).join('\n'));
}
