import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { askCodex } from '../../../src/runners/codex/check.ts';
import { folderWith } from '../../support/project.ts';

it.skipIf(process.platform === 'win32').each([
  ['0.172.0', false],
  ['0.177.4', false],
  ['0.178.0', true],
])('takes Codex %s, and calls it untried: %s', async (version, isUntried) => {
  const greeting = `{"id":1,"result":{"userAgent":"codex/${version}"}}`;
  const root = folderWith({ codex: `#!/bin/sh\nread call; echo '${greeting}'; cat >/dev/null\n` });
  chmodSync(join(root, 'codex'), 0o755);
  const env = { PATH: process.env.PATH, NEURALRELAY_CODEX: join(root, 'codex') };
  const said = await askCodex(env, root, async (_, client, flag) => [client.includes('untried'), flag]);
  expect(said).toEqual([isUntried, isUntried]);
});
