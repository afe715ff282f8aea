// No commit of a run's branch is to hold a secret, and none that does is pushed.
import type { Run } from '../../chain/run.ts';
import type { Repository } from '../../project/git/repository.ts';
import type { AddedSecrets } from '../../project/secrets/added.ts';
import { secretsInChange } from '../../project/secrets/in-change.ts';
import { secretsInCommits } from '../../project/secrets/in-commits.ts';
import { isEnvFile } from '../../project/secrets/paths.ts';

/** Those of the files that add one. They are read afresh, since they may have changed after the last checks. */
export async function holdingSecrets(repository: Repository, run: Run, paths: readonly string[]): Promise<string[]> {
  const changes = await repository.changes(run.base, await repository.snapshot());
  // A file that is gone may be where a line came from.
  const telling = changes.filter(({ path, after }) => paths.includes(path) || after === null || isEnvFile(path));
  const found = undeclared(run, await secretsInChange(repository, run.base, telling));
  return found.map(({ path }) => path).filter((path) => paths.includes(path));
}

/** The branch may have commits by the user, or by a release that did not look. `range` is as for `git rev-list`. */
export async function secretsOnBranch(run: Run, root: string, range: string[]): Promise<AddedSecrets[]> {
  return undeclared(run, await secretsInCommits(root, range));
}

function undeclared({ findings, claims }: Run, found: AddedSecrets[]): AddedSecrets[] {
  const declared = findings.filter(({ code, declaredAs, blocking }) => {
    const declaration = claims.find(({ id }) => id === declaredAs);
    // One that no stage is left to judge does not block.
    return code === 'secret_added' && declaration !== undefined && (declaration.status === 'pass' || !blocking);
  });
  return found.filter(({ path, live }) => live || !declared.some(({ subject }) => subject === path));
}
