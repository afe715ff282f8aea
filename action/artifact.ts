// Anyone who can read the repository can download an artifact, and GitHub masks no secret in one.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Run } from '../src/chain/run.ts';
import { type ChainStore, chainFolder } from '../src/chain/store.ts';
import { gitIn } from '../src/project/git/command.ts';
import { secretsOf } from '../src/project/secrets/detector.ts';
import { neuralrelay } from './cli.ts';

/** The journal and the handoffs. Transcripts, briefs and the checks' output hold whatever was read or printed. */
const KEPT = /^(journal\.jsonl|(superseded\/)?[^/]+\.json)$/;

/** Copies what is to be kept of a run to `folder`, which unlike the chain's own is not hidden. */
export async function stageArtifact(run: Run, store: ChainStore, folder: string): Promise<void> {
  const secrets = await secretsOf(store.root);
  const keep = (path: string, content: Buffer): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    // As Latin-1, so that a patch's bytes survive whatever their encoding.
    writeFileSync(join(folder, path), secrets.mask(content.toString('latin1')), 'latin1');
  };
  const chain = chainFolder(store, run.id);
  for (const entry of readdirSync(chain, { recursive: true, withFileTypes: true })) {
    const path = relative(chain, join(entry.parentPath, entry.name)).replaceAll(sep, '/');
    if (entry.isFile() && KEPT.test(path)) keep(join(run.id, path), readFileSync(join(chain, path)));
  }

  const page = await neuralrelay(['chain', run.id, '--diff', '--markdown'], { cwd: store.root, capture: true });
  keep('chain.md', Buffer.from(page.stdout));
  if (!run.worktree?.commit) return;
  const commits = `${run.worktree.firstCommit}..${run.worktree.commit}`;
  keep(
    'change.patch',
    await gitIn({ cwd: store.root })(['format-patch', '--stdout', '--no-ext-diff', '--no-textconv', commits]),
  );
}
