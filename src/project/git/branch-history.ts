// Where a branch left the default one, and what it has committed since. Nothing here writes.
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Git, linesOf, orNone, printedId } from './command.ts';
import { splitRecords } from './paths.ts';

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];
/** Another remote may be the fork that the change came from, whose default branch has it already. */
const REMOTES = ['upstream', 'origin'];

export interface DefaultBranch {
  name: string;
  /** Those that exist, the remotes' first. Any of them may be stale. */
  refs: string[];
}

export async function defaultBranch(git: Git): Promise<DefaultBranch | undefined> {
  const listing = ['for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes'];
  const refs = new Map((await linesOf(git(listing))).map((line) => line.split(' ') as [string, string]));
  const all = new Set([...refs.keys()].flatMap((ref) => /^refs\/remotes\/([^/]+)/.exec(ref)?.[1] ?? []));
  const remotes = all.size === 1 ? [...all] : REMOTES;
  const refsOf = (name: string): string[] =>
    [...remotes.map((remote) => `refs/remotes/${remote}/${name}`), `refs/heads/${name}`].filter((ref) => refs.has(ref));
  const declared = remotes.flatMap(
    (remote) => refs.get(`refs/remotes/${remote}/HEAD`)?.split('/').slice(3).join('/') ?? [],
  );
  const onlyBranch =
    refs.size === 1 ? [...refs.keys()].flatMap((ref) => /^refs\/heads\/(.*)/.exec(ref)?.[1] ?? []) : [];
  const name = [...declared, ...USUAL_NAMES, ...onlyBranch].find((one) => refsOf(one).length > 0);
  return name === undefined ? undefined : { name, refs: refsOf(name) };
}

/** The latest commit that one of `refs` shares with the `heads`, of which a merge in progress has two. */
export async function forkPoint(
  git: Git,
  refs: readonly string[],
  heads: readonly string[],
): Promise<{ ref: string; commit: string }> {
  const shared = await Promise.all(refs.map((ref) => orNone(git(['merge-base', '--end-of-options', ref, ...heads]))));
  const commits = shared.map((found) => found?.toString().trim() ?? '');
  const [commit] = commits.some(Boolean)
    ? await linesOf(git(['merge-base', '--independent', ...commits.filter(Boolean)]))
    : [];
  const short = (ref = ''): string => ref.replace(/^refs\/(heads|remotes)\//, '');
  if (commit !== undefined) return { ref: short(refs[commits.indexOf(commit)]), commit };
  const advice = (await isShallow(git)) ? DEEPEN : 'Name the base with --base.';
  throw new UserError(`The change shares no history with ${oneLine(short(refs[0]), 80)}. ${advice}`);
}

export const DEEPEN =
  "This clone is shallow: fetch the history and the base's branch, as with `fetch-depth: 0` or `git fetch --unshallow`.";

export async function isShallow(git: Git): Promise<boolean> {
  return (await printedId(git(['rev-parse', '--is-shallow-repository']))) === 'true';
}

/** Oldest first. */
export async function commitsBetween(git: Git, base: string, head: string): Promise<{ id: string; message: string }[]> {
  const walk = [
    'log',
    '-z',
    '--reverse',
    '--no-show-signature',
    '--encoding=UTF-8',
    '--format=%H %B',
    head,
    `^${base}`,
    '--',
  ];
  return splitRecords(await git(walk)).map((record) => ({
    id: record.slice(0, head.length),
    message: record.slice(head.length).trim(),
  }));
}

/** The files that the commits of `head` touch, less the commits that `earlier` have. From git's root. */
export async function touchedSince(git: Git, head: string, earlier: readonly string[]): Promise<string[]> {
  const walk = ['log', '-z', '--no-merges', '--no-renames', '--no-show-signature', '--format=', '--name-only'];
  return splitRecords(await git([...walk, head, '--not', ...earlier, '--']));
}
