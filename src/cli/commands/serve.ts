import { once } from 'node:events';
import { readPort } from '../../dashboard/listen.ts';
import { UserError } from '../../support/errors.ts';
import { count, oneLine } from '../../support/text.ts';
import { isLoopback } from '../../team/push/loopback.ts';
import { locateDatabase, locateExisting, withDatabase } from '../../team/server/database/open.ts';
import { removeProject, removeRun } from '../../team/server/remove.ts';
import { FIRST_TOKEN, startServer } from '../../team/server/server.ts';
import { activeTokens } from '../../team/server/tokens.ts';
import { show, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

export async function serve(flags: { host: string; port: string; database?: string; json?: boolean }): Promise<void> {
  const port = readPort(flags.port);
  const host = flags.host.trim().replace(/^\[(.*)\]$/, '$1');
  // Node would take an empty host for every address.
  if (host === '') throw new UserError('--host: expected an address, such as 127.0.0.1 or 0.0.0.0, got nothing.');
  const location = locateDatabase(flags.database, process.env);
  await withDatabase(location, async (database) => {
    const hasTokens = (await activeTokens(database.read)).length > 0;
    const server = await startServer(database, { host, port, log: warn });
    await stoppable(async (signal) => {
      const said = `Serving at ${server.url}\nDatabase: ${location.label}`;
      show(flags, { url: server.url, database: location.label }, said);
      if (!hasTokens) warn(`There is no token yet, so nobody can read or push. ${FIRST_TOKEN}`);
      if (!isLoopback(host))
        warn('This is plain HTTP. Put a proxy with TLS in front of it, or tokens travel unencrypted.');
      await once(signal, 'abort');
      await server.close();
    });
  });
}

export async function serveRemove(
  project: string,
  key: string | undefined,
  flags: { allRuns?: boolean; database?: string; json?: boolean },
): Promise<void> {
  const namesOne = key !== undefined;
  if (namesOne === Boolean(flags.allRuns))
    throw new UserError("Expected either a run's key, or --all-runs for the whole project.");
  const removal = await withDatabase(locateExisting(flags.database, process.env), (database) =>
    namesOne ? removeRun(database, project, key) : removeProject(database, project),
  );
  const said = `Removed ${count(removal.removed, 'run')} of ${oneLine(removal.project)}. No push will undo that.`;
  show(flags, removal, said);
}
