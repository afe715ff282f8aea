import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ClosedIssue, fullName, type Issue } from '../protocol/github.ts';
import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { type IssueAddress, readIssueAddress } from './remote/addresses.ts';
import { ghJson, reading } from './remote/gh.ts';
import { issueText, type Thread } from './remote/issue-text.ts';
import type { Caller } from './remote/remote-call.ts';
import { repositoryAt } from './remote/repositories.ts';

type FetchedIssue = Omit<Issue, 'note'>;
type ViewedIssue = Thread & { state: string; url: string };

/** The task that an issue sets. `given` is its number or URL, and `note` is what the user adds. */
export async function issueTask(root: string, given: string, note: string): Promise<{ task: string; issue: Issue }> {
  const issue = { ...(await cachedIssue(root, readIssueAddress(given))), note };
  const task = note === '' ? issue.text : `${issue.text}\n\n${note}`;
  if (Buffer.byteLength(task) <= LIMITS.taskBytes) return { task, issue };
  throw new UserError(
    `${issue.url} makes a task larger than the limit of ${LIMITS.taskBytes / 1024} KB. Shorten it, or give the task as text.`,
  );
}

/** With NEURALRELAY_ISSUE_CACHE, a dry run that has a token can fetch for a real run that has none. */
async function cachedIssue(root: string, address: IssueAddress): Promise<FetchedIssue> {
  const folder = process.env.NEURALRELAY_ISSUE_CACHE;
  if (!folder) return fetchIssue({ cwd: root }, address);
  const { repository, number } = address;
  const names = repository ? [repository.host, repository.owner, repository.name, number] : [number];
  const file = join(folder, `${names.join('+')}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as FetchedIssue;
  const issue = await fetchIssue({ cwd: root }, address);
  mkdirSync(folder, { recursive: true });
  await writeFileAtomic(file, JSON.stringify(issue));
  return issue;
}

async function fetchIssue(caller: Caller, address: IssueAddress): Promise<FetchedIssue> {
  const repository = await repositoryAt(caller, address);
  const where = `--repo=${repository.host}/${fullName(repository)}`;
  const view = ['issue', 'view', `${address.number}`, where, '--json=title,body,author,comments,state,url'];
  const subject = `issue ${address.number} of ${fullName(repository)}`;
  const { state, url, ...thread } = await reading(subject, ghJson<ViewedIssue>(caller, view));
  if (/\/pull\/\d+$/.test(url)) {
    throw new UserError(`${url} is a pull request. --issue takes an issue: give its number, or the task as text.`);
  }
  if (state !== 'OPEN') throw new ClosedIssue(url);
  // An issue that was moved, or whose repository was renamed, answers under its new address.
  const now = readIssueAddress(url);
  return { repository: now.repository ?? repository, number: now.number, url, ...issueText(thread) };
}
