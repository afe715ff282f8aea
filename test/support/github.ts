// A stand-in for GitHub, for the real `gh` and the real `git` to talk to. Its repositories are bare ones on disk.
// gh's config sends its requests to a socket of ours, and its proxy is a dead end on loopback.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Files, git, scratchFolder, writeFiles } from './project.ts';

/** Under `.localhost`, so that nothing meant for them could leave this machine. */
export const HOST = 'github.localhost';
export const ENTERPRISE_HOST = 'enterprise.localhost';
export const TOKEN = 'dummy-github-token';
const LONGEST_BODY = 65_536;

export interface Comment {
  body: string;
  login?: string;
  association?: string;
  minimized?: boolean;
}

export interface StoredIssue {
  title: string;
  body?: string;
  state?: 'OPEN' | 'CLOSED';
  isPullRequest?: boolean;
  comments?: Comment[];
}

export interface StoredPull {
  number: number;
  title: string;
  body: string;
  head: string;
  base: string;
  draft: boolean;
  state: 'open' | 'closed';
  merged_at: string | null;
  /** As GraphQL names them, over the defaults: a member's, from a branch of the repository. */
  fields?: Fields;
  /** By their names in GraphQL, such as `reviewThreads`. They are served two to a page. */
  lists?: Record<string, Fields[]>;
}

export interface Hosted {
  id: number;
  owner: string;
  name: string;
  bare: string;
  source?: Hosted;
  archived?: boolean;
  private?: boolean;
  refusesDrafts?: boolean;
  issues: Record<number, StoredIssue>;
  pulls: StoredPull[];
  /** By the job's id. */
  logs?: Record<number, string>;
  /** As it is to the token of a fork's pull request. */
  readOnly?: boolean;
  /** A ruleset that wants signed commits on these branches, and whether this login may bypass it. */
  signing?: { branches: RegExp; bypass: string };
}

type Reply = [status: number, body: unknown];
type Fields = Record<string, any>; // oxlint-disable-line typescript/no-explicit-any

const NOT_FOUND: Reply = [404, { message: 'Not Found' }];
const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';

export class GitHubStandIn {
  /** "GET /repos/acme/calculator", in order. */
  readonly requests: string[] = [];
  /** Requests that match get a 502. `late` is for one that takes effect first. */
  outage: { of: RegExp; late?: boolean } | null = null;
  env: Record<string, string> = {};

  /** Whatever gh or git tried to reach by another way. It is refused, and fails the test. */
  private readonly strays: string[] = [];
  private readonly repositories: Hosted[] = [];
  private readonly api = createServer((request, response) => {
    void this.reply(request).then(([status, body]) =>
      typeof body === 'string'
        ? response.writeHead(status, { 'content-type': 'text/plain' }).end(body)
        : response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
    );
  });
  private readonly deadEnd = createServer((request, response) => {
    this.strays.push(request.url ?? '');
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    this.strays.push(request.url ?? '');
    socket.destroy();
  });

  async open(): Promise<this> {
    const home = scratchFolder();
    const socket = join(home, 's');
    await Promise.all([
      once(this.api.listen(socket), 'listening'),
      once(this.deadEnd.listen(0, '127.0.0.1'), 'listening'),
    ]);
    writeFileSync(join(home, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
    const proxy = `http://127.0.0.1:${(this.deadEnd.address() as AddressInfo).port}`;
    this.env = {
      GH_CONFIG_DIR: home,
      GH_HOST: HOST,
      GH_TOKEN: TOKEN,
      GH_NO_UPDATE_NOTIFIER: '1',
      GH_NO_EXTENSION_UPDATE_NOTIFIER: '1',
      GH_TELEMETRY: 'false',
      DO_NOT_TRACK: '1',
      HTTPS_PROXY: proxy,
      HTTP_PROXY: proxy,
      NO_PROXY: '127.0.0.1',
      GIT_ALLOW_PROTOCOL: 'file:stand-in',
      GIT_CONFIG_NOSYSTEM: '1',
    };
    return this;
  }

  close(): void {
    this.api.close();
    this.deadEnd.close();
    if (this.strays.length > 0) throw new Error(`Something reached past the stand-in: ${this.strays.join(', ')}`);
  }

  /** Hosts what the project at `root` has committed, and makes that its remote. */
  host(
    root: string,
    { remote = 'origin', owner = 'acme', name = 'calculator', source }: Partial<Hosted> & { remote?: string } = {},
  ): Hosted {
    const bare = scratchFolder();
    git(root, 'clone', '--quiet', '--bare', '.', bare);
    const url = `https://${HOST}/${owner}/${name}.git`;
    git(root, 'remote', 'add', remote, url);
    git(root, 'config', `url.${bare}.pushInsteadOf`, url);
    const hosted = { id: this.repositories.length + 1, owner, name, bare, source, issues: {}, pulls: [] };
    this.repositories.unshift(hosted);
    return hosted;
  }

  /** Lets git fetch from the remote too, while its address stays one that gh knows. */
  serveFetches(root: string, { bare }: Hosted, remote = 'origin'): void {
    git(root, 'config', `remote.${remote}.vcs`, 'stand-in');
    git(root, 'config', 'alias.remote-stand-in', `!serve() { git remote-ext "$1" 'git %s ${bare}'; }; serve`);
  }

  private find(owner: unknown, name: unknown): Hosted | undefined {
    return this.repositories.find((one) => one.owner === owner && one.name === name);
  }

  private async reply(request: IncomingMessage): Promise<Reply> {
    const host = (request.headers.host ?? '').replace(/^api\./, '');
    const url = new URL((request.url ?? '').replace(/^\/api(\/v3)?/, ''), `https://${host}`);
    const line = `${request.method} ${url.pathname}`;
    const sent = JSON.parse((await text(request)) || '{}') as Fields;
    this.requests.push(line);
    if (host !== HOST && host !== ENTERPRISE_HOST) this.strays.push(url.href);
    if (!request.headers.authorization?.endsWith(` ${TOKEN}`)) return [401, { message: 'Bad credentials' }];

    const answer = (): Reply =>
      url.pathname === '/graphql' ? [200, this.graphql(host, sent)] : this.rest(line, url, sent);
    if (!this.outage?.of.test(line)) return answer();
    if (this.outage.late) answer();
    return [502, { message: 'Server Error' }];
  }

  private graphql(host: string, { query, variables }: Fields): unknown {
    const refusal = (message: string): unknown => ({ data: null, errors: [{ type: 'NOT_FOUND', message }] });
    if (query.startsWith('mutation')) {
      const [id, number] = variables.id.split('/').map(Number);
      const hosted = this.repositories.find((one) => one.id === id);
      const draft = query.includes('convertPullRequestToDraft');
      if (draft && hosted?.refusesDrafts) return refusal(NO_DRAFTS);
      Object.assign(hosted?.pulls.find((pull) => pull.number === number) ?? {}, { draft });
      return { data: {} };
    }
    const hosted = this.find(variables.owner, variables.name ?? variables.repo);
    if (!hosted) return refusal(`Could not resolve to a Repository with the name '${variables.owner}'.`);
    const url = `https://${host}/${hosted.owner}/${hosted.name}`;
    if (variables.number === undefined) return { data: { repository: { url } } };
    if (query.includes('pullRequest(number')) {
      const pull = hosted.pulls.find(({ number }) => number === variables.number);
      if (!pull) return refusal(`Could not resolve to a PullRequest with the number of ${variables.number}.`);
      return { data: { repository: { pullRequest: queried(hosted, pull, query, Number(variables.endCursor ?? 0)) } } };
    }

    const found = hosted.issues[variables.number];
    if (!found) return refusal(`Could not resolve to an issue or pull request with the number of ${variables.number}.`);
    const nodes = (found.comments ?? []).map(({ body, login = 'maintainer', association = 'OWNER', minimized }) => ({
      body,
      author: { login },
      authorAssociation: association,
      isMinimized: minimized ?? false,
    }));
    const issue = {
      __typename: found.isPullRequest ? 'PullRequest' : 'Issue',
      title: found.title,
      body: found.body ?? '',
      state: found.state ?? 'OPEN',
      author: { id: 'U1', login: 'reporter' },
      url: `${url}/${found.isPullRequest ? 'pull' : 'issues'}/${variables.number}`,
      comments: { nodes, totalCount: nodes.length, pageInfo: { hasNextPage: false } },
    };
    return { data: { repository: { hasIssuesEnabled: true, issue } } };
  }

  private rest(line: string, url: URL, sent: Fields): Reply {
    const [, method, owner, name, kind, rest = ''] =
      /^(\w+) \/repos\/([^/]+)\/([^/]+)(?:\/(\w+)(?:\/(.+))?)?$/.exec(line) ?? [];
    const hosted = this.find(owner, name);
    if (!hosted) return NOT_FOUND;
    const { id, archived = false, source, bare } = hosted;
    const subject = decodeURIComponent(rest);
    if (!kind)
      return [
        200,
        {
          id,
          archived,
          private: hosted.private ?? false,
          owner: { login: owner },
          default_branch: 'main',
          source: source && { id: source.id },
        },
      ];
    if (kind === 'branches')
      return branchesOf(hosted).includes(subject)
        ? [200, { name: subject, commit: { sha: tip(hosted, subject) } }]
        : NOT_FOUND;
    if (kind === 'rules' && hosted.signing) {
      const isSigned = hosted.signing.branches.test(subject.replace('branches/', ''));
      return [200, ['deletion', ...(isSigned ? ['required_signatures'] : [])].map((type) => ({ type, ruleset_id: 1 }))];
    }
    if (kind === 'rulesets') return [200, { current_user_can_bypass: hosted.signing?.bypass }];
    if (kind === 'actions') {
      const log = hosted.logs?.[Number(/^jobs\/(\d+)\/logs$/.exec(subject)?.[1])];
      return log === undefined ? NOT_FOUND : [200, log];
    }
    if (kind === 'compare') {
      try {
        return [200, { ahead_by: Number(git(bare, 'rev-list', '--count', subject.replace('...', '..'))) }];
      } catch {
        return NOT_FOUND;
      }
    }
    if (kind === 'issues')
      return hosted.readOnly
        ? [403, { message: 'Resource not accessible by integration' }]
        : comment(hosted, subject, sent);
    if (method === 'POST') return this.openPull(hosted, sent);
    if (subject === '') {
      const open = hosted.pulls.filter(({ head, state }) => state === 'open' && head === url.searchParams.get('head'));
      return [200, open.map((pull) => listed(hosted, pull))];
    }
    const pull = hosted.pulls.find(({ number }) => number === Number(subject));
    return pull ? [200, listed(hosted, Object.assign(pull, sent))] : NOT_FOUND;
  }

  private openPull(hosted: Hosted, { title, body, head, base, draft }: Fields): Reply {
    const invalid = (message: string): Reply => [
      422,
      { message: 'Validation Failed', errors: [{ resource: 'PullRequest', code: 'custom', message }] },
    ];
    const [owner, branch] = head.split(':');
    const from = this.find(owner, hosted.name);
    if (!from || !branchesOf(from).includes(branch)) return invalid(`There is no branch ${head}.`);
    if (hosted.pulls.some((pull) => pull.head === head && pull.state === 'open')) return invalid('It already exists.');
    if (body.length > LONGEST_BODY || title.length > 256) return invalid('It is too long.');
    if (draft && hosted.refusesDrafts) return [422, { message: NO_DRAFTS }];
    const pull: StoredPull = {
      number: 100 + hosted.pulls.length,
      title,
      body,
      head,
      base,
      draft,
      state: 'open',
      merged_at: null,
    };
    hosted.pulls.push(pull);
    return [201, listed(hosted, pull)];
  }
}

function listed({ id, owner, name }: Hosted, pull: StoredPull): unknown {
  return { ...pull, node_id: `${id}/${pull.number}`, html_url: `https://${HOST}/${owner}/${name}/pull/${pull.number}` };
}

/** `subject` is "NUMBER/comments" for a new one, and "comments/ID" for an edit. */
function comment({ pulls }: Hosted, subject: string, { body }: Fields): Reply {
  const [first, id] = subject.split('/');
  if (first === 'comments') {
    const known = pulls.flatMap(({ lists }) => lists?.comments ?? []).find((one) => one.fullDatabaseId === id);
    return known ? [200, Object.assign(known, { body })] : NOT_FOUND;
  }
  const pull = pulls.find(({ number }) => `${number}` === first);
  if (!pull) return NOT_FOUND;
  const earlier = pull.lists?.comments ?? [];
  const made = { fullDatabaseId: `${5_000_000_000 + earlier.length}`, viewerDidAuthor: true, body };
  pull.lists = { ...pull.lists, comments: [...earlier, made] };
  return [201, made];
}

function tip({ bare }: Hosted, ref: string): string {
  return git(bare, 'rev-parse', ref).trim();
}

function queried(hosted: Hosted, pull: StoredPull, query: string, from: number): unknown {
  const [, list] = /listed: (\w+)/.exec(query) ?? [];
  if (list) {
    const all = pull.lists?.[list] ?? [];
    const pageInfo = { hasNextPage: from + 2 < all.length, endCursor: `${from + 2}` };
    const page = { listed: { pageInfo, nodes: all.slice(from, from + 2) } };
    return list === 'contexts'
      ? { commits: { nodes: [{ commit: { statusCheckRollup: all[0] ? page : null } }] } }
      : page;
  }
  const [owner, branch = ''] = pull.head.split(':');
  return {
    url: `https://${HOST}/${hosted.owner}/${hosted.name}/pull/${pull.number}`,
    title: pull.title,
    body: pull.body,
    state: pull.merged_at ? 'MERGED' : pull.state.toUpperCase(),
    author: { login: 'maintainer' },
    authorAssociation: 'MEMBER',
    viewerDidAuthor: false,
    baseRefName: pull.base,
    baseRefOid: tip(hosted, pull.base),
    headRefOid: tip(hosted, branch),
    isCrossRepository: owner !== hosted.owner,
    headRepositoryOwner: { login: owner },
    ...pull.fields,
  };
}

/** Someone else's pull request: one commit on `base`, which only the hosted repository has. */
export function propose(
  hosted: Hosted,
  files: Files,
  { message = 'Their change', ...given }: Partial<StoredPull> & { message?: string } = {},
): StoredPull {
  const { number = 100 + hosted.pulls.length, base = 'main' } = given;
  commitOn(hosted, `refs/pull/${number}/head`, files, { from: base, message });
  const fixed = { draft: false, state: 'open' as const, merged_at: null };
  const pull = {
    number,
    base,
    title: message,
    body: '',
    head: `${hosted.owner}:pull/${number}/head`,
    ...fixed,
    ...given,
  };
  hosted.pulls.push(pull);
  return pull;
}

export function commitOn(
  hosted: Hosted,
  ref: string,
  files: Files,
  { from = 'main', message = 'Elsewhere' } = {},
): string {
  const clone = scratchFolder();
  git(clone, 'clone', '--quiet', `--branch=${from}`, hosted.bare, '.');
  writeFiles(clone, files);
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', `--message=${message}`);
  git(clone, 'push', '--quiet', 'origin', `HEAD:${ref}`);
  return tip(hosted, ref);
}

export function branchesOf({ bare }: Hosted): string[] {
  return git(bare, 'for-each-ref', '--format=%(refname:short)').trim().split('\n');
}

const KEPT = /^(PATH|TMPDIR|NEURALRELAY_(TEST_TMP|WORKTREES)|VITEST.*)$/;

/** For code that runs in the test's own process: leaves it no variable of this machine's but PATH. */
export function useEnvironment(
  stub: (name: string, value: string | undefined) => unknown,
  env: NodeJS.ProcessEnv,
): void {
  for (const name of Object.keys(process.env)) if (!KEPT.test(name)) stub(name, undefined);
  for (const [name, value] of Object.entries({ HOME: scratchFolder(), ...env })) stub(name, value);
}
