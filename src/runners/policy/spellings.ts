// Other ways to write an allowed command. Each does no more than the command that it stands for.
import { isAbsolute, relative } from 'node:path';
import type { Scope } from '../runner.ts';

/** One way only: `npx` would download a tool that is missing, and these would not. */
const INSTALLED_TOOL = /^((pnpm|yarn) exec |(pnpm|yarn) (?=(vitest|jest|mocha)( |$))|node_modules\/\.bin\/)(?=\w)/;
/** Not any name, since a package manager's own command, such as `publish`, wins over a script. */
const BARE_SCRIPT = /^(pnpm|yarn) (?=(build|fmt|format|lint|typecheck|\w+:\S+)( |$))/;

const PYTEST = /^(\.?venv\/bin\/)?(python[\d.]* -m )?pytest( |$)/;
const ACTIVATION = /^(source|\.) \.?venv\/bin\/activate$/;
const PYTHON_LAUNCHER = /^(uv|poetry|pdm|pipenv) run /;

/** A command as it was written, and each command that it amounts to. */
export function spellingsOf(words: readonly string[], { root, policy }: Scope): string[] {
  const [program = '', ...args] = words;
  const command = [isAbsolute(program) ? relative(root, program) : program.replace(/^\.\//, ''), ...args].join(' ');
  const spellings = [words.join(' ')];
  if (INSTALLED_TOOL.test(command)) spellings.push(command.replace(INSTALLED_TOOL, 'npx '));
  if (BARE_SCRIPT.test(command)) spellings.push(command.replace(BARE_SCRIPT, '$1 run '));
  if (PYTEST.test(command) || ACTIVATION.test(command)) {
    spellings.push(...policy.checkCommands.filter((check) => PYTEST.test(check.replace(PYTHON_LAUNCHER, ''))));
  }
  return spellings;
}
