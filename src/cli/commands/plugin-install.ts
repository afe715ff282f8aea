import { askClaude } from '../../runners/claude/client.ts';
import { UserError } from '../../support/errors.ts';
import { packageFile, packageVersion } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';
import { type JsonFlag, show } from '../output.ts';

const PLUGIN = 'neuralrelay@neuralrelay';
/** Where npx, `pnpm dlx` and bunx keep what they fetch. */
const CACHE = /[/\\](_npx|dlx|bunx-[^/\\]+)[/\\](.+[/\\])?node_modules[/\\]/;

export async function pluginInstall(flags: JsonFlag): Promise<void> {
  const folder = packageFile();
  if (CACHE.test(folder)) {
    throw new UserError(
      `This copy of NeuralRelay is in a cache, ${oneLine(folder)}, and the plugin would break when that is cleared.\n` +
        'Install the same package with `npm install --global`, then run `neuralrelay plugin install`.',
    );
  }
  const version = packageVersion();
  // Each step is harmless to repeat. The first follows a package that has moved, the second switches a disabled
  // plugin on, and the third records an upgrade.
  await claudePlugin('marketplace', 'add', folder);
  await claudePlugin('install', PLUGIN);
  await claudePlugin('update', PLUGIN);

  const lines = [
    `The NeuralRelay ${version} plugin is installed. Claude Code loads it from`,
    `  ${oneLine(folder)}`,
    'Run this again if that folder moves.',
    '',
    'Next: start Claude Code in your project, or type /reload-plugins. Then type',
    '  /neuralrelay start "your task"',
  ];
  show(flags, { plugin: PLUGIN, version, folder }, lines.join('\n'));
}

async function claudePlugin(...args: string[]): Promise<void> {
  const { ok, stdout, stderr } = await askClaude(['plugin', ...args], process.env, process.cwd());
  if (ok) return;
  throw new UserError(
    `\`claude plugin ${oneLine(args.join(' '))}\` failed: ${oneLine(stderr || stdout, 600)}\n` +
      'Put that right, or update Claude Code (`claude update`), then run this again.',
  );
}
