// Reading the addresses of issues and repositories.
import type { RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

export interface IssueAddress {
  /** Null for the project's own. */
  repository: RepositoryName | null;
  number: number;
}

const NUMBER = /^#?([1-9]\d{0,8})$/;
const ISSUE_PATH = /^\/([\w.-]+)\/([\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,8})(?:\/|$)/;
const REPOSITORY_PATH = /^\/?([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;
/** `git@host:owner/name`, which is no URL. */
const SSH_SHORTHAND = /^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)(.+)$/;

const NEEDS = { issues: "--issue needs an issue's", pull: "verify needs a pull request's" };

export function readIssueAddress(given: string, kind: keyof typeof NEEDS = 'issues'): IssueAddress {
  const [, bare] = NUMBER.exec(given.trim()) ?? [];
  if (bare) return { repository: null, number: Number(bare) };
  const url = URL.parse(given);
  const [, owner, name, number] = ISSUE_PATH.exec(url?.pathname ?? '') ?? [];
  if (url && /^https?:$/.test(url.protocol) && owner && name) {
    return { repository: { host: hostOf(url), owner, name }, number: Number(number) };
  }
  throw new UserError(
    `${NEEDS[kind]} number or URL, such as 12 or https://github.com/OWNER/REPO/${kind}/12, got "${oneLine(given, 100)}".`,
  );
}

/** The repository that a web or git address names, and whether it is reached by SSH. Null for a folder. */
export function readRepositoryAddress(address: string): (RepositoryName & { ssh: boolean }) | null {
  const url = URL.parse(address.replace(SSH_SHORTHAND, 'ssh://$1/$2'));
  const [, owner, name] = REPOSITORY_PATH.exec(url?.pathname.replace('//', '/') ?? '') ?? [];
  return url?.hostname && owner && name ? { host: hostOf(url), owner, name, ssh: url.protocol.includes('ssh') } : null;
}

function hostOf({ hostname }: URL): string {
  return hostname.toLowerCase().replace(/^www\./, '');
}
