import { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { operandsOf, without } from '../../../project/shell/arguments.ts';
import type { Steering } from './steer.program.ts';
import { TEST_TASK } from './task-names.ts';

const HOOKS = 'neuralrelay.yarn';
const SINCE = /^--since(=|$)/;

type Script = () => Promise<number>;

/**
 * Yarn stops at the first workspace that fails, and has no option against it. So it is told that each one passed,
 * and the failure is put back as it exits.
 */
export function steerYarn(args: string[], { folder }: Steering): string[] {
  const [first, second] = operandsOf(args);
  if (first !== 'workspaces' || !args.some((arg) => TEST_TASK.test(arg))) return args;

  let failure = 0;
  const putOff = (code: number): number => {
    failure ||= code;
    return 0;
  };
  process.on('exit', (code) => {
    process.exitCode = code || failure;
  });
  if (second === 'run') putOffChildren(putOff);
  if (second === 'foreach') putOffScripts(putOff, folder);
  return forAll(args);
}

/** `--all` in place of `--since`. Yarn refuses it beside another scope, which may be a letter among others. */
function forAll(args: string[]): string[] {
  const script = args.findIndex((arg) => TEST_TASK.test(arg));
  const options = args.slice(0, script);
  if (!options.some((arg) => SINCE.test(arg)) || options.some((arg) => arg.startsWith('--from'))) return args;
  const rest = without(options, /^(--recursive|--worktree|-[RW]+)$/)
    .map((arg) => (/^-[a-z]+$/i.test(arg) ? arg.replace(/[RW]/g, '') : arg))
    .map((arg) => (SINCE.test(arg) ? '--all' : arg));
  return [...rest, ...args.slice(script)];
}

/** Yarn 1 starts itself once for each workspace. */
function putOffChildren(putOff: (code: number) => number): void {
  const children = ChildProcess.prototype as { emit: (event: string, ...values: unknown[]) => boolean };
  const { emit } = children;
  children.emit = function (event, ...values) {
    const [code, ...rest] = values;
    const hasEnded = event === 'close' && typeof code === 'number';
    return emit.call(this, event, ...(hasEnded ? [putOff(code), ...rest] : values));
  };
}

/** Later versions run the scripts in their own process, and let a plugin wrap each. */
function putOffScripts(putOff: (code: number) => number, folder: string): void {
  const hooks = {
    wrapScriptExecution:
      (script: Script): Script =>
      async () =>
        putOff(await script()),
  };
  Object.defineProperty(globalThis, Symbol.for(HOOKS), { value: hooks });
  // A Yarn that a script starts loads the plugin too, and finds no hooks.
  const plugin = join(folder, `yarn-plugin-${process.pid}.cjs`);
  const factory = `() => ({ hooks: globalThis[Symbol.for('${HOOKS}')] })`;
  writeFileSync(plugin, `module.exports = { name: 'neuralrelay', factory: ${factory} };\n`);
  process.env.YARN_PLUGINS = [plugin, process.env.YARN_PLUGINS].filter(Boolean).join(';');
}
