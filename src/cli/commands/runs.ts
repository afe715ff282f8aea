import { knownUsd } from '../../analytics/cost-json.ts';
import { costText } from '../../analytics/format.ts';
import { DAY_MS } from '../../analytics/period.ts';
import { withWholeCost } from '../../analytics/summary.ts';
import { openChain } from '../../chain/open.ts';
import { type ChainStore, listChainIds } from '../../chain/store.ts';
import { landingOf } from '../../engine/landing.ts';
import { summaryOf } from '../../history/summaries.ts';
import { gitIn, linesOf } from '../../project/git/command.ts';
import { branchOf } from '../../protocol/worktree.ts';
import { sum } from '../../support/collections.ts';
import { UserError } from '../../support/errors.ts';
import { duration, hint, oneLine } from '../../support/text.ts';
import { projectHidesUsage } from '../../views/hidden-usage.ts';
import { figureColumns, remark, section, table, toned } from '../../views/layout/compose.ts';
import { plainText, type Text } from '../../views/layout/document.ts';
import { widest } from '../../views/layout/measure.ts';
import { screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { statusLabel } from '../../views/status-line.ts';
import { type JsonFlag, show } from '../output.ts';
import { currentStore, noRuns } from '../project.ts';

const COLUMNS = ['Run', 'Status', ...figureColumns('Age', 'Cost'), 'Branch', 'Task'];
const SHORTEST_TASK = 20;

type Row = { json: object; cells: Text[] };

export async function runs(flags: JsonFlag & { limit: string }): Promise<void> {
  if (!/^([1-9]\d*|all)$/.test(flags.limit))
    throw new UserError(`--limit takes a whole number from 1, or "all", but got "${oneLine(flags.limit, 40)}".`);
  const store = await currentStore();
  const ids = listChainIds(store).toReversed();
  const listing = ['for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${branchOf('')}`];
  const branches = await linesOf(gitIn({ cwd: store.root })(listing)).catch((): string[] => []);
  const hidden = projectHidesUsage(store.root);
  const rows: Row[] = [];
  for (const id of ids.slice(0, Number(flags.limit) || undefined))
    rows.push(await rowOf(store, id, branches.find((name) => name === branchOf(id)) ?? null, hidden));
  const more = ids.length - rows.length;
  const rest = more > 0 && remark('dim', `${more} more: ${hint('runs --limit all')}`);
  const screen = screenOf(process.stdout);
  const shown = section(undefined, [table(COLUMNS, onOneLine(rows, screen.width)), rest]);
  const text = ids.length > 0 ? terminalText(shown, { ...screen, width: Number.POSITIVE_INFINITY }) : noRuns().message;
  show(flags, { runs: rows.map(({ json }) => json), more }, text);
}

async function rowOf(store: ChainStore, id: string, branch: string | null, hidden: boolean): Promise<Row> {
  const found = summaryOf(store, id);
  if (found?.kind !== 'summary') {
    const chain = found ?? openChain(store, id);
    const status =
      chain.kind === 'unreadable' ? chain.kind : chain.kind === 'empty' && !chain.starting ? 'never_began' : 'starting';
    const cells = [id, toned('warn', status.replace('_', ' ')), '', '', branch ?? '', found?.problem ?? ''];
    return { json: { id, status, branch, problem: found?.problem ?? null }, cells };
  }
  const { status, undone, command, started_at, title, self_reported: legacy } = found.summary;
  const cost = hidden ? null : withWholeCost(found.summary).cost;
  const { word, tone } = statusLabel(found.summary);
  const ms = Date.now() - Date.parse(started_at);
  const age = ms < DAY_MS ? duration(ms).replace(/ .*/, '') : `${Math.floor(ms / DAY_MS)}d`;
  const where = branch !== null && (await isMerged(store, id)) ? 'merged' : (branch ?? '');
  const cost_usd = cost && knownUsd(cost);
  return {
    json: { id, status, label: word, undone, command, legacy, started_at, cost_usd, branch, task: title },
    cells: [id, toned(tone, word), age, cost ? costText(cost) : '', where, `${legacy ? '(1.2) ' : ''}${title}`],
  };
}

/** As `status` tells it. */
async function isMerged(store: ChainStore, id: string): Promise<boolean> {
  const chain = openChain(store, id);
  return chain.kind === 'run' && (await landingOf(chain.run, store).catch(() => undefined))?.is === 'merged';
}

/** Cuts each task to the room that the other columns leave. */
function onOneLine(rows: Row[], width: number): Text[][] {
  const taken = COLUMNS.slice(0, -1).map((column, at) => {
    const texts = rows.map(({ cells }) => plainText(cells[at] ?? ''));
    return widest([typeof column === 'string' ? column : column.title, ...texts]) + 2;
  });
  const room = Math.max(SHORTEST_TASK, width - sum(taken));
  return rows.map(({ cells }) => cells.with(-1, oneLine(plainText(cells.at(-1) ?? ''), room)));
}
