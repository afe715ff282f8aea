import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { platform } from '../../../src/processes/platforms/current.ts';
import { macos } from '../../../src/processes/platforms/macos.ts';
import { mirror } from '../../../src/project/copy/mirror.ts';
import { contentsOf, folderWith, scratchFolder } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';

describe.skipIf(ON_WINDOWS)('macOS', () => {
  test("a check has the loader's variables, though the system drops them as it starts the shell", () => {
    const path = `/a b/it's $HOME`;
    const line = `${macos.quote([process.execPath])} -p process.env.DYLD_LIBRARY_PATH`;
    const { command, args, env } = macos.spawnPlan({
      ...macos.shell(line),
      cwd: '/',
      env: { DYLD_LIBRARY_PATH: path },
    });
    expect(execFileSync(command, args, { env: { ...env, DYLD_LIBRARY_PATH: undefined } }).toString()).toBe(`${path}\n`);
  });

  test.each([false, true])(
    'packages that were cloned are put right, if the cloning failed halfway: %s',
    async (fails) => {
      const [from, to] = [folderWith({ 'a/index.js': 'a', 'b/index.js': 'b', cache: '' }), join(scratchFolder(), 'to')];
      symlinkSync(join(from, 'a'), join(from, 'b/link'));
      chmodSync(join(from, 'b'), 0o555);
      const cloneFolder = platform.cloneFolder?.bind(platform);
      onTestFinished(() => {
        platform.cloneFolder = cloneFolder;
        chmodSync(join(from, 'b'), 0o755);
      });
      let cloned: number | undefined;
      platform.cloneFolder = async () => {
        await (cloneFolder?.(from, to) ?? execFileSync('cp', ['-Rp', from, to]));
        cloned = statSync(join(to, 'b/index.js')).ino;
        if (!fails) return;
        rmSync(join(to, 'a'), { recursive: true });
        throw new Error('clonefile failed');
      };

      await mirror({ from, to }, { moves: [], mirroredAt: 0, isWhole: true, wants: (path) => !path.endsWith('cache') });

      const { cache: _, ...wanted } = contentsOf(from);
      expect(contentsOf(to)).toEqual({ ...wanted, 'b/link': `-> ${join(to, 'a')}` });
      expect([statSync(join(to, 'b/index.js')).ino, statSync(join(to, 'b')).mode & 0o700]).toEqual([cloned, 0o700]);
    },
  );
});
