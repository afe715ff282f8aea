// The projects in which this user has made runs, so that the dashboard need not search the disk for them.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { userFolder } from '../support/user-folder.ts';

export interface KnownProject {
  id: string;
  root: string;
}

export function projectAt(root: string): KnownProject {
  const real = realpathSync(root);
  return { id: createHash('sha256').update(real).digest('hex').slice(0, 12), root: real };
}

/** A file for each project, so that runs which start together need no lock. */
export function rememberProject(root: string): void {
  try {
    const project = projectAt(root);
    const file = userFolder('projects', project.id);
    if (existsSync(file)) return;
    mkdirSync(userFolder('projects'), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, project.root, { fsync: false });
  } catch {
    // A home that cannot be written is no reason to refuse a run. The dashboard still shows the project that it is in.
  }
}

/** One whose folder is away, as on a disk that is not mounted, is left out and not forgotten. */
export function knownProjects(): KnownProject[] {
  const ids = existsSync(userFolder('projects')) ? readdirSync(userFolder('projects')) : [];
  return ids
    .filter((id) => /^[\da-f]{12}$/.test(id))
    .map((id) => ({ id, root: readFileSync(userFolder('projects', id), 'utf8') }))
    .filter(({ root }) => existsSync(root));
}
