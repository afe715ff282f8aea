// Anyone who can read the repository can download an artifact, and GitHub masks no secret in one.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { secretsOfRun } from '../src/chain/redaction.ts';
import type { Run } from '../src/chain/run.ts';
import { type ChainStore, chainFolder } from '../src/chain/store.ts';
import { repositoryOf } from '../src/engine/locks.ts';
import { pendingWork } from '../src/engine/worktree/branch.ts';
import { secretsOnBranch } from '../src/engine/worktree/secrets.ts';
import { gitIn } from '../src/project/git/command.ts';
import type { FileVersion } from '../src/protocol/tree.ts';
import type { Worktree } from '../src/protocol/worktree.ts';
import { patchesToPost } from '../src/views/chain/markdown.ts';
import { neuralrelay } from './cli.ts';

/** The journal and the handoffs. Transcripts, briefs and the checks' output hold whatever was read or printed. */
const KEPT = /^(journal\.jsonl|(superseded\/)?[^/]+\.json)$/;

/** Copies what is to be kept of a run to `folder`, which unlike the chain's own is not hidden. */
export async function stageArtifact(run: Run, store: ChainStore, folder: string): Promise<void> {
  const secrets = await secretsOfRun(run, store.root);
  const keep = (path: string, content: Buffer | string): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  const chain = chainFolder(store, run.id);
  for (const entry of readdirSync(chain, { recursive: true, withFileTypes: true })) {
    const path = relative(chain, join(entry.parentPath, entry.name)).replaceAll(sep, '/');
    if (entry.isFile() && KEPT.test(path))
      keep(join(run.id, path), secrets.mask(readFileSync(join(chain, path), 'utf8')));
  }

  const page = await neuralrelay(['chain', run.id, '--diff', '--markdown'], { cwd: store.root, capture: true });
  keep('chain.md', page.stdout);
  const { worktree } = run;
  if (worktree === null) return;
  if (worktree.commit) keep('change.patch', await commitsPatch(run, store.root, worktree));
  const rest = await uncommittedPatch(run, store, worktree);
  if (rest !== '') keep('uncommitted.patch', rest);
}

/** Exact where the commits add no secret, so that it applies. Its readers can read the repository's own lines anyway. */
async function commitsPatch(run: Run, root: string, { firstCommit, commit }: Worktree): Promise<Buffer> {
  const commits = `${firstCommit}..${commit}`;
  const patch = await gitIn({ cwd: root })(['format-patch', '--stdout', '--no-ext-diff', '--no-textconv', commits]);
  if ((await secretsOnBranch(run, root, [commits])).length === 0) return patch;
  const { mask } = await secretsOfRun(run, root);
  // As Latin-1, so that its bytes survive whatever their encoding.
  return Buffer.from(mask(patch.toString('latin1')), 'latin1');
}

/** The work of a run that did not finish, and files that were kept out for a secret. The worktree goes with the job. */
async function uncommittedPatch(run: Run, store: ChainStore, worktree: Worktree): Promise<string> {
  const repository = await repositoryOf(store);
  const changes = pendingWork(run, worktree);
  const { patches } = await patchesToPost(run, store.root, await repository.patch(changes));
  const sections = patches.map(({ path, text }) => {
    const change = changes.find((one) => one.path === path);
    const side = (letter: string, version?: FileVersion | null): string =>
      version === null ? '/dev/null' : JSON.stringify(`${letter}/${posix.join(repository.prefix, path)}`);
    return text && `--- ${side('a', change?.before)}\n+++ ${side('b', change?.after)}\n${text}`;
  });
  return sections.join('');
}
