// Works out which change a run was pointed at.
import { judgingConfig } from '../../config/config-file.ts';
import { CONFIG_NAMES } from '../../config/project-root.ts';
import {
  commitsBetween,
  DEEPEN,
  defaultBranch,
  forkPoint,
  isShallow,
  touchedSince,
} from '../../project/git/branch-history.ts';
import { dirtyFiles } from '../../project/git/checkout.ts';
import { gitIn } from '../../project/git/command.ts';
import { isCovered, toProjectPath } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { hasAny } from '../../project/manifests.ts';
import { branchAt, commitAt } from '../../project/worktrees/linked.ts';
import { submodulesOf } from '../../project/worktrees/submodules.ts';
import {
  ACCEPT_TRAILER,
  type Acceptance,
  type ChangeRequest,
  type GivenChange,
  readAcceptance,
  trailersIn,
} from '../../protocol/given.ts';
import type { Check } from '../../protocol/plan.ts';
import type { FileChange, TreeId } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { textFrom } from '../../support/read-text.ts';
import { clip, count, oneLine } from '../../support/text.ts';

const LONGEST_INTENT = 8000;

/** The commits at the two ends of a change, and their names for people. */
export interface FoundChange extends ChangeRequest {
  from: { commit: string | null; name: string };
  head: { commit: string | null; name: string };
}

/** Asks the user's own checkout, and writes nothing. */
export async function findEnds(origin: Repository, request: ChangeRequest): Promise<FoundChange> {
  const { base, baseTree, commit, names } = request;
  const { treeRoot } = origin;
  const earlier = { commit: null, name: 'an earlier snapshot' };
  if (!origin.hasGit) {
    if (baseTree) return { ...request, from: earlier, head: { commit: null, name: 'the working tree' } };
    throw new UserError(`A change is told from its base by git, and ${oneLine(origin.root)} is in no repository.`);
  }
  const git = gitIn({ cwd: treeRoot });
  const named = async (ref: string): Promise<string> => {
    const found = await commitAt(treeRoot, ref);
    if (found !== null) return found;
    const advice = (await isShallow(git)) ? DEEPEN : 'Fetch it, or name a branch, tag or commit that is.';
    throw new UserError(`"${oneLine(ref, 80)}" is not in this repository. ${advice}`);
  };
  const [tip, branch, merging] =
    commit === undefined
      ? await Promise.all([commitAt(treeRoot, 'HEAD'), branchAt(treeRoot), commitAt(treeRoot, 'MERGE_HEAD')])
      : [await named(commit), null, null];
  const head = { commit: tip, name: names?.head ?? branch ?? `commit ${tip?.slice(0, 7)}` };
  if (baseTree) return { ...request, from: earlier, head };
  if (base !== undefined) await named(base);
  if (tip === null) return { ...request, from: { commit: null, name: 'an empty project' }, head };

  const usual = base === undefined ? await defaultBranch(git) : { name: '', refs: [base] };
  if (usual === undefined) {
    const advice = (await isShallow(git)) ? `\n${DEEPEN}` : '';
    throw new UserError(`No default branch was found to compare with. Name the base with --base.${advice}`);
  }
  // A commit that is about to be pushed may be on the local default branch already.
  const remote = usual.refs.filter((ref) => ref.startsWith('refs/remotes/'));
  const refs = branch === usual.name ? ['HEAD'] : commit !== undefined && remote.length > 0 ? remote : usual.refs;
  const fork = await forkPoint(git, refs, merging ? [tip, merging] : [tip]);
  return {
    ...request,
    from: { commit: fork.commit, name: `${names?.base ?? fork.ref} (${fork.commit.slice(0, 7)})` },
    head,
  };
}

export async function differsFromHead(origin: Repository): Promise<boolean> {
  const head = await commitAt(origin.treeRoot, 'HEAD');
  if (head === null) return false;
  const tree = await origin.baseSnapshot();
  const changes = await origin.changes(await origin.asCommitted(tree, head), tree);
  // The pipeline may have been written for this very run.
  return changes.some(({ path }) => !CONFIG_NAMES.includes(path));
}

/** A commit is checked as its own config says, where that is not the one on disk. */
export async function checksOfCommit(
  origin: Repository,
  { head }: FoundChange,
  onDisk: Check[] | null,
): Promise<Check[] | null> {
  const tree = await origin.baseSnapshot();
  const committed = await origin.asCommitted(tree, head.commit);
  const changes = await origin.changes(tree, committed);
  const differs = changes.some(({ path, after }) => CONFIG_NAMES.includes(path) && after !== null);
  return differs ? (await configAt(origin, committed)).checks : onDisk;
}

/** `tree` has the change. */
export async function readGiven(repository: Repository, found: FoundChange, tree: TreeId): Promise<GivenChange> {
  const { baseTree, commit, accept = [] } = found;
  const [from, to] = [found.from.commit, found.head.commit];
  if (baseTree !== undefined && !(await repository.has(baseTree)))
    throw new UserError(`The snapshot ${oneLine(baseTree, 64)} is not in this repository: it may have been cleaned.`);
  const git = gitIn({ cwd: repository.treeRoot });
  const snapshot = commit === undefined ? tree : await repository.baseSnapshot();
  const [base, commits, dirty] = await Promise.all([
    baseTree ?? repository.asCommitted(snapshot, from),
    from && to ? commitsBetween(git, from, to) : [],
    commit === undefined && baseTree === undefined ? dirtyFiles(repository) : new Set<string>(),
  ]);
  const changes = await withoutPinned(repository, await repository.changes(base, tree), { snapshot, tree, commit: to });

  const acceptances = accept.map((text): Acceptance => ({ ...mustRead(text), by: '--accept', editedSince: [] }));
  for (const { id, message } of commits) {
    const said = trailersIn(message).map((text) => readAcceptance(text) ?? { name: text, reason: '' });
    const touched = said.length > 0 && from && to ? await touchedSince(git, to, [id, from]) : [];
    const editedSince = [...touched.map((path) => toProjectPath(repository.prefix, path)), ...dirty];
    acceptances.push(...said.map((one) => ({ ...one, by: `commit ${id.slice(0, 7)}`, editedSince })));
  }

  const isDirty = changes.some(({ path }) => dirty.has(path));
  const parts = [commits.length > 0 && count(commits.length, 'commit'), isDirty && 'uncommitted work'].filter(Boolean);
  const given: GivenChange = {
    base,
    changes,
    compared: oneLine(
      `${found.head.name}${parts.length > 0 ? ` (${parts.join(' and ')})` : ''} against ${found.from.name}`,
    ),
    again: Object.entries({ base: found.base && from, commit: commit && to })
      .map(([flag, id]) => (id ? ` --${flag} ${id.slice(0, 12)}` : ''))
      .join(''),
    baseCommit: from,
    headCommit: to,
    intent: clip(found.intent ?? commits.map(({ message }) => message).join('\n\n'), LONGEST_INTENT),
    acceptances,
    isFresh: found.fresh,
  };
  if (changes.some(({ path }) => CONFIG_NAMES.includes(path))) given.baseConfig = await configAt(repository, base);
  return given;
}

/** What a submodule brings with a new commit is tested, but is no edit of the change's. */
async function withoutPinned(
  repository: Repository,
  changes: FileChange[],
  { snapshot, tree, commit }: { snapshot: TreeId; tree: TreeId; commit: string | null },
): Promise<FileChange[]> {
  if (commit === null || !hasAny(repository.treeRoot, '.gitmodules')) return changes;
  const submodules = await submodulesOf(repository.treeRoot, commit);
  const folders = new Set(submodules.map(({ path }) => toProjectPath(repository.prefix, `${path}/`)));
  const edited = await repository.changes(await repository.asCommitted(snapshot, commit), tree);
  return changes.filter(({ path }) => !isCovered(path, folders) || edited.some((one) => one.path === path));
}

/** What a tree's own config says of how to judge. */
async function configAt(repository: Repository, tree: TreeId): Promise<ReturnType<typeof judgingConfig>> {
  const files = await repository.list(tree);
  const [version] = CONFIG_NAMES.flatMap((name) => files.get(name) ?? []);
  return judgingConfig(version ? textFrom(await repository.readBlob(version.blob)) : '', repository.root);
}

function mustRead(text: string): Pick<Acceptance, 'name' | 'reason'> {
  const read = readAcceptance(text);
  if (read) return read;
  throw new UserError(
    `--accept: expected "NAME -- REASON", as in a ${ACCEPT_TRAILER} trailer, but got "${oneLine(text, 80)}".`,
  );
}
