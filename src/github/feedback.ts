// What reviewers and CI hold against a run's pull request, as claims for its rework.
import type { Run } from '../chain/run.ts';
import { nextId } from '../pipeline/ledger/raise.ts';
import { type Secrets, secretsOf } from '../project/secrets/detector.ts';
import type { Claim } from '../protocol/claims.ts';
import { fullName } from '../protocol/github.ts';
import { clip, count, oneLine, printable } from '../support/text.ts';
import { apiArgs, gh, unlessRefused } from './remote/gh.ts';
import { isInsider } from './remote/issue-text.ts';
import { AUTHORED, type Authored, type PullAddress, queryPull, queryPullList } from './remote/pull-query.ts';
import type { Caller } from './remote/remote-call.ts';
import { visibleMarkdown, withoutInvisible } from './remote/visible-text.ts';

type Item = Pick<Claim, 'text' | 'location' | 'category'> & { quoted: string };

/** `state` is PENDING for a comment that its author has yet to send. */
type Remark = Authored & { isMinimized: boolean; state: string };

interface Thread {
  isResolved?: boolean;
  path?: string;
  /** Null once the line has changed. */
  line?: number | null;
  comments: { nodes: Remark[] };
}

/** A check run or a commit status. */
interface Check {
  name: string;
  conclusion?: string | null;
  state?: string;
  summary: string | null;
  databaseId?: number;
  checkSuite?: { app: { slug: string } | null };
}

const REMARK = `${AUTHORED} isMinimized state`;
const THREAD = `isResolved path line comments(last: 50) { nodes { ${REMARK} } }`;
const CHECK =
  '... on CheckRun { name conclusion summary databaseId checkSuite { app { slug } } } ... on StatusContext { name: context state summary: description }';
const FAILED = ['FAILURE', 'ERROR', 'TIMED_OUT', 'STARTUP_FAILURE'];
/** Every stage pays to read them, and together they must fit in a brief. */
const MOST_ITEMS = 20;
const LONGEST_ITEM = 2500;

/** `claims` take the place of those from an earlier look. Undefined where the run has no open pull request. */
export async function pullRequestFeedback(
  { pullRequest, claims: ledger }: Run,
  root: string,
): Promise<{ claims: Claim[]; notice: string } | undefined> {
  if (!pullRequest?.opened) return undefined;
  const caller = { cwd: root };
  const address = { repository: pullRequest.target.repository, number: pullRequest.opened.number };
  const pull = await queryPull<{ state: string; headRefOid: string }>(caller, address, 'state headRefOid');
  if (pull.state !== 'OPEN') return undefined;
  const secrets = await secretsOf(root);
  const [checks, threads] = await Promise.all([
    failedChecks(caller, address, pull.headRefOid, secrets),
    openThreads(caller, address),
  ]);
  const outsiders = threads.flatMap(({ comments }) => comments.nodes).filter((remark) => !isInsider(remark)).length;

  // Nothing here resolves a thread on GitHub, so one that was put right comes back only with a new comment.
  const closed = ledger.filter(({ quoted, status }) => quoted !== undefined && status === 'pass');
  const due = [...checks, ...threads.flatMap(itemOf)].filter((item) => !closed.some((claim) => isSame(claim, item)));
  const claims = [...closed];
  for (const item of due.slice(0, MOST_ITEMS)) {
    const id = nextId([...ledger, ...claims], 'I');
    const unjudged = { status: 'open' as const, verified: false, tests: [], missingTests: [] };
    claims.push({ id, kind: 'I', severity: 'high', stage: 'pull request', raisedIn: -1, ...unjudged, ...item });
  }
  const notice = [
    `${pullRequest.opened.url} has ${count(due.length, 'failed check or unresolved comment', 'failed checks or unresolved comments')} to work on.`,
    due.length > MOST_ITEMS && `This cycle takes the first ${MOST_ITEMS}.`,
    outsiders > 0 && `Left out: ${count(outsiders, 'comment')} from outside the project.`,
  ];
  return { claims, notice: notice.filter(Boolean).join(' ') };
}

/** A thread's line moves as the file changes. */
function isSame(claim: Claim, { text, quoted, location }: Item): boolean {
  const fileOf = (place = ''): string => place.replace(/:\d+$/, '');
  return claim.text === text && claim.quoted === quoted && fileOf(claim.location) === fileOf(location);
}

async function openThreads(caller: Caller, address: PullAddress): Promise<Thread[]> {
  const [threads, reviews] = await Promise.all([
    queryPullList<Thread>(caller, address, 'reviewThreads', THREAD),
    queryPullList<Remark>(caller, address, 'latestOpinionatedReviews', REMARK),
  ]);
  const objections = reviews.filter(({ state }) => state === 'CHANGES_REQUESTED');
  const asThreads = objections.map((review) => ({ comments: { nodes: [review] } }));
  return [...asThreads, ...threads.filter(({ isResolved }) => !isResolved)];
}

/** None where nobody of the project's has said anything in it. */
function itemOf({ path, line, comments }: Thread): Item[] {
  const said = comments.nodes
    .filter((remark) => isInsider(remark) && !remark.isMinimized && remark.state !== 'PENDING')
    .map(({ author, body }) => ({ by: author?.login ?? 'A deleted account', words: visibleMarkdown(body) }))
    .filter(({ words }) => words !== '');
  if (said[0] === undefined) return [];
  const share = Math.floor(LONGEST_ITEM / said.length);
  const quoted = said.map(({ by, words }) => `${by}: ${clip(words, share)}`).join('\n\n');
  const text = `${said[0].by} comments: ${oneLine(said[0].words, 200)}`;
  return [{ text, quoted, location: path && oneLine(line ? `${path}:${line}` : path), category: 'review comment' }];
}

async function failedChecks(caller: Caller, address: PullAddress, head: string, { mask }: Secrets): Promise<Item[]> {
  const onHead = (list: string): string => `commits(last: 1) { nodes { commit { statusCheckRollup { ${list} } } } }`;
  const checks = await queryPullList<Check>(caller, address, 'contexts', CHECK, onHead);
  const items: Item[] = [];
  for (const check of checks.filter(({ conclusion, state }) => FAILED.includes(conclusion ?? state ?? ''))) {
    const hasLog = check.checkSuite?.app?.slug === 'github-actions' && items.length < MOST_ITEMS;
    const said = (hasLog && (await jobLog(caller, address, check.databaseId))) || (check.summary ?? '');
    items.push({
      text: `The CI check "${oneLine(check.name, 100)}" failed at ${head.slice(0, 7)}.`,
      quoted:
        mask(withoutInvisible(printable(said)))
          .slice(-LONGEST_ITEM)
          .trim() || 'It gives no reason.',
      category: 'CI',
    });
  }
  return items;
}

/** Up to its first error, since what follows is the job's tidying up. Null for a log that has expired. */
async function jobLog(caller: Caller, { repository }: PullAddress, job: number | undefined): Promise<string | null> {
  const args = apiArgs(repository, `repos/${fullName(repository)}/actions/jobs/${job}/logs`);
  // A newer gh holds back a coloured log without this flag, and an older one does not know it.
  const coloured = await unlessRefused(gh(caller, [...args, '--allow-escape-sequences']));
  const log = coloured ?? (await unlessRefused(gh(caller, args)));
  return log && log.replace(/^\ufeff?\d{4}-\S+Z /gm, '').replace(/^(##\[error\].*)[^]*/m, '$1');
}
