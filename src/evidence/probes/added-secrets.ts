// Secrets that the change adds. A finding gives the place, and never the value.
import { secretsInChange } from '../../project/secrets/in-change.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { listSome } from '../../support/text.ts';
import { blocker, type ProbeContext } from './probe.ts';

/** One observation for each file. One with no `files` cannot be declared. */
export async function addedSecrets({ repository, base }: ProbeContext): Promise<Observation[]> {
  const found = await secretsInChange(repository, base.measurement.tree, base.files);
  return found.map(({ path, lines, kinds, live, fingerprint }) => {
    const where = `${lines.length > 1 ? 'Lines' : 'Line'} ${listSome(lines.map(String), 5)}`;
    const message = live
      ? `${where}: the real value of ${listSome(kinds, 3)}. Take it out: read it from the environment, or make one up for a test. This cannot be declared.`
      : `${where}: what looks like a secret (${listSome(kinds, 3)}). Take it out, and read it from the environment. If it is made up or public, declare the file in \`test_changes\` and say so.`;
    return { ...blocker('secret_added', path, message, live ? undefined : [path]), line: lines[0], fingerprint };
  });
}
