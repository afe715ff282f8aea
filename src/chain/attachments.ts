// The user's files, kept in the chain. That is in no snapshot, so they never become part of the change.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Attachment } from '../protocol/requests.ts';
import { restoreChain } from './backup.ts';
import { writeChainText } from './files.ts';
import { ATTACHMENTS_FOLDER } from './layout.ts';
import type { Run } from './run.ts';

const LONGEST_NAME = 60;

export function keepAttachments(folder: string, paths: readonly string[] = []): Attachment[] {
  return paths.map((path) => {
    const [name, bytes] = [basename(path), readFileSync(path)];
    // By its contents, so that a second screenshot of the same name does not replace the first.
    const mark = createHash('sha256').update(bytes).digest('hex').slice(0, 8);
    const plain = Array.from(name.replace(/[^\p{L}\p{N}._-]+/gu, '-'))
      .slice(-LONGEST_NAME)
      .join('');
    const file = `${ATTACHMENTS_FOLDER}/${mark}-${plain}`;
    write(folder, file, bytes);
    return { name, file };
  });
}

/** Those of the task, and of all that the user has said since. */
export function attachmentsOf(run: Run): Attachment[] {
  return [...run.attachments, ...run.said.flatMap(({ attachments }) => attachments)];
}

/** Where agents find it, from the folder that they work in. */
export function attachedAt({ plan, id }: Run, { file }: Attachment): string {
  return `${plan.settings.handoffDir}/${id}/${file}`;
}

/** From a worktree an agent may not read the chain, so it gets copies at the same place there. */
export function layOutAttachments(run: Run, folder: string, root: string): void {
  for (const attachment of attachmentsOf(run)) {
    const kept = join(folder, attachment.file);
    if (!existsSync(kept)) restoreChain(folder);
    // One that the user has deleted stays so.
    if (existsSync(kept) && !existsSync(join(root, attachedAt(run, attachment))))
      write(join(root, run.plan.settings.handoffDir, run.id), attachment.file, readFileSync(kept));
  }
}

function write(folder: string, file: string, bytes: Buffer): void {
  // A project may commit its chains.
  writeChainText(folder, `${ATTACHMENTS_FOLDER}/.gitignore`, '*\n');
  writeChainText(folder, file, bytes);
}
