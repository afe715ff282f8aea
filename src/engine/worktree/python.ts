// A virtual environment inside the project is copied with it. One outside is shared with the user, and if the project
// is installed there in editable mode, Python would import their code from any folder.
import { posix } from 'node:path';
import { fromRoot } from '../../config/paths.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { unique } from '../../evidence/collections.ts';
import { installRecords, sitePackages } from '../../evidence/runs/site-packages.ts';
import type { Plan } from '../../protocol/plan.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { namesFolder } from '../../workspace/worktrees/relocation.ts';

interface SharedInstall {
  file: string;
  /** Folders, from git's root, that take its place when they come first on Python's path. Empty where none would. */
  sources: string[];
}

export async function sharedInstalls({ root, treeRoot }: Repository, plan: Plan): Promise<SharedInstall[]> {
  const checks = plan.checks ?? detectChecks(root);
  const folders = unique((await Promise.all(checks.map((check) => sitePackages(check, root)))).flat());
  return folders
    .filter((folder) => fromRoot(treeRoot, folder) === undefined)
    .flatMap(installRecords)
    .filter(({ text }) => namesFolder(text, treeRoot))
    .map(({ file, text }) => ({ file, sources: sourcesIn(text, treeRoot) }));
}

function sourcesIn(record: string, treeRoot: string): string[] {
  const inTree = (path: string): string[] =>
    namesFolder(path, treeRoot) ? [fromRoot(treeRoot, path) ?? []].flat() : [];
  const mapping = /^MAPPING\b.*$/m.exec(record)?.[0];
  if (mapping === undefined) {
    const isFolder = (line: string): boolean => line.startsWith(treeRoot);
    return record.split(/\r?\n/).filter(isFolder).flatMap(inTree);
  }
  // The finder of setuptools. A package whose folder has another name cannot be found by way of the path.
  const packages = [...mapping.matchAll(/'([^']+)': '([^']+)'/g)].map(([, name, path = '']) => ({ name, path }));
  if (packages.some(({ name, path }) => posix.basename(path) !== name)) return [];
  return packages.flatMap(({ path }) => inTree(posix.dirname(path)));
}
