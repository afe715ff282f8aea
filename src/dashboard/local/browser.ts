// Shows a link that has the key in the user's browser. Any user of the machine can read a command line, so the browser
// is started with an address that leads to the link once.
import { Hono } from 'hono';
import open from 'open';
import { listen } from '../listen.ts';
import { newKey } from './key.ts';

const PATIENCE_MS = 15_000;

/** Whether a browser came for it. */
export async function showInBrowser(link: string): Promise<boolean> {
  let settle: (came: boolean) => void;
  const outcome = new Promise<boolean>((resolve) => (settle = resolve));
  const ticket = `/${newKey()}`;
  let used = false;
  const app = new Hono().get(ticket, (c) => {
    if (used) return c.notFound();
    used = true;
    settle(true);
    c.header('Connection', 'close');
    return c.redirect(link);
  });
  const server = await listen(app, { host: '127.0.0.1', port: 0 });
  const giveUp = (): void => settle(false);
  const timer = setTimeout(giveUp, PATIENCE_MS);
  open(server.url + ticket).then((opener) => opener.on('error', giveUp).on('exit', (code) => code && giveUp()), giveUp);
  const came = await outcome;
  clearTimeout(timer);
  await server.close();
  return came;
}
