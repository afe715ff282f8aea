import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { RunSummary } from '../../../src/analytics/summary.ts';
import type { Connection } from '../../../src/team/server/database/connection.ts';
import { locateDatabase, openDatabase } from '../../../src/team/server/database/open.ts';
import { receiveRuns } from '../../../src/team/server/receive.ts';
import { startServer } from '../../../src/team/server/server.ts';
import { createToken } from '../../../src/team/server/tokens.ts';
import { scratchFolder } from '../../support/project.ts';

export interface TeamSite {
  url: string;
  database: Connection;
  /** It may read. */
  token: string;
  close(): Promise<void>;
}

/** A real team server on SQLite, which has received these runs of these projects. */
export async function teamSite(projects: Record<string, RunSummary[]>): Promise<TeamSite> {
  const database = await openDatabase(locateDatabase(join(scratchFolder(), 'team.db'), {}));
  for (const [project, summaries] of Object.entries(projects)) {
    const keyOf = ({ id }: RunSummary): string => createHash('md5').update(`${project} ${id}`).digest('hex');
    const runs = summaries.map((summary) => ({ key: keyOf(summary), revision: 1, summary }));
    const refused = (await receiveRuns(database, { project, runs }, 'ada')).find(
      ({ outcome }) => outcome !== 'created',
    );
    if (refused) throw new Error(`The server did not take a run: ${JSON.stringify(refused)}`);
  }
  const { token } = await createToken(database, { name: 'reader', scopes: ['read'] });
  const server = await startServer(database, { host: '127.0.0.1', port: 0, log: console.error });
  const close = async (): Promise<void> => {
    await server.close();
    await database.close();
  };
  return { url: server.url, database, token, close };
}
