import { listChainIds, matchChainId } from '../../chain/store.ts';
import { loadTeam } from '../../config/team.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import { chooseDestination, chooseServer, type Destination, isUnencrypted } from '../../team/push/destination.ts';
import { defaultProjectName } from '../../team/push/project-name.ts';
import { onlyMissed, type PushOrder, previewPush, pushRuns } from '../../team/push/push.ts';
import { previewLine, pushedLine, pushJson, rejectionLines, skippedLines } from '../../team/push/view.ts';
import { projectHidesUsage } from '../../views/hidden-usage.ts';
import { EXIT_FAILED, EXIT_USAGE } from '../exit-codes.ts';
import { type JsonFlag, print, printJson, warn } from '../output.ts';
import { currentStore } from '../project.ts';

interface PushFlags extends JsonFlag {
  server?: string;
  dryRun?: boolean;
  /** Hidden: this is the process that `pushAfterRun` starts, and `id` is the run that has halted. */
  afterRun?: boolean;
}

const EXIT_SOME_LEFT = 1;

export async function push(id: string | undefined, flags: PushFlags): Promise<number> {
  const store = await currentStore();
  const team = loadTeam(store.root);
  const choices = { flag: flags.server, configured: team.server, env: process.env };
  const all = listChainIds(store);
  const request: PushOrder = {
    store,
    project: team.project ?? (await defaultProjectName(store.root)),
    ids: id === undefined || flags.afterRun ? all.toReversed() : [matchChainId(all, id)],
    hideUsage: projectHidesUsage(store.root),
    secrets: await secretsOf(store.root),
  };
  if (flags.dryRun) return preview(request, chooseServer(choices), flags);

  const destination = chooseDestination(choices);
  if (isUnencrypted(destination.server))
    warn(`${destination.server} is plain HTTP, so your token and the summaries travel unencrypted. Use https.`);
  return flags.afterRun ? sendMissed(request, destination, id) : send(request, destination, flags);
}

function preview(request: PushOrder, server: string | undefined, flags: PushFlags): number {
  const { bodies, skipped } = previewPush(request);
  if (flags.json) printJson({ dry_run: true, server: server ?? null, project: request.project, bodies, skipped });
  else {
    bodies.forEach(printJson);
    [...skippedLines(skipped), previewLine(bodies, request.project, server)].forEach(warn);
  }
  return 0;
}

async function send(request: PushOrder, destination: Destination, flags: PushFlags): Promise<number> {
  const pushed = await pushRuns(request, destination);
  const { results, skipped, failure } = pushed;
  const rejections = rejectionLines(results);
  [...skippedLines(skipped), ...rejections].forEach(warn);
  if (flags.json) printJson(pushJson(pushed, request.project, destination.server));
  else if (failure === null || results.length > 0) print(pushedLine(results, request.project, destination.server));
  if (failure !== null) {
    warn(failure.message);
    return failure.code === 'unreachable' ? EXIT_FAILED : EXIT_USAGE;
  }
  return rejections.length > 0 || skipped.some(({ reason }) => reason === 'unreadable') ? EXIT_SOME_LEFT : 0;
}

/** An older run that cannot be sent goes unmentioned, or it would be brought up after every run. */
async function sendMissed(request: PushOrder, destination: Destination, id: string | undefined): Promise<number> {
  const { results, failure } = await pushRuns(onlyMissed(request, destination.server), destination);
  const [complaint] = failure ? [failure.message] : rejectionLines(results.filter((result) => result.id === id));
  if (complaint === undefined) return 0;
  warn(complaint);
  return EXIT_FAILED;
}
