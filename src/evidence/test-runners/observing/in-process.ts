import { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { types } from 'node:util';
import { promiseHooks } from 'node:v8';
import { FOLDER_PREFIX, removeObservers } from './environment.ts';
import type { ObserverSettings } from './report.ts';

let claimed = false;

/** Makes this process the project's test runner. False if a runner has it already: the caller is then a test's. */
export function claimProcess(): boolean {
  if (claimed) return false;
  claimed = true;
  removeObservers(process.env);
  // `node --test` turns NODE_OPTIONS into its children's arguments, and `fork` hands those on.
  const isOurs = (arg: string | undefined): boolean => arg?.includes(FOLDER_PREFIX) ?? false;
  process.execArgv = process.execArgv.filter(
    (arg, index, args) => !isOurs(arg) && !(arg === '--require' && isOurs(args[index + 1])),
  );
  return true;
}

function writeModule({ folder }: ObserverSettings, name: string, exported: string): string {
  // Runners compile what they load from any other folder.
  const file = join(folder, 'node_modules', `${name}-${process.pid}.cjs`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `module.exports = ${exported};\n`);
  return file;
}

/** The path of a module that exports what `make` gives when it is loaded, for a runner that takes only a path. */
export function moduleFor(settings: ObserverSettings, name: string, make: () => unknown): string {
  Object.defineProperty(globalThis, Symbol.for(`neuralrelay.${name}`), { value: make, configurable: true });
  return writeModule(settings, name, `globalThis[Symbol.for('neuralrelay.${name}')]()`);
}

/** A module that starts tracing in a runner's worker, by that runner's export of `trace-worker.program.ts`. */
export function workerPreload(settings: ObserverSettings, runner: string, detail = ''): string {
  const values = [join(__dirname, 'trace-worker.cjs'), join(settings.folder, 'settings.json'), detail];
  const [program, stored, more] = values.map((value) => JSON.stringify(value));
  return writeModule(settings, `trace-${runner}`, `require(${program}).${runner}(require(${stored}), ${more})`);
}

/** Has each child that this process starts from a script of this name load a module first. */
export function preloadInWorkers(script: RegExp, preload: string): void {
  intercept(ChildProcess.prototype, 'spawn', (start, [options]) => {
    const { args = [] } = options as { args?: string[] };
    if (args.some((arg) => script.test(arg))) args.splice(1, 0, '--require', preload);
    return start();
  });
}

/** Puts `around` between a function or class and its callers, which can tell no difference. */
export function intercept(
  holder: object,
  name: string,
  around: (proceed: () => unknown, args: unknown[], self: unknown) => unknown,
): void {
  const own = Reflect.get(holder, name) as () => unknown;
  const handler: ProxyHandler<typeof own> = {
    apply: (target, self, args) => around(() => Reflect.apply(target, self, args), args, self),
    construct: (target, args, kind) => around(() => Reflect.construct(target, args, kind), args, undefined) as object,
  };
  Reflect.set(holder, name, new Proxy(own, handler));
}

/** Puts these after the program's own options, so that they win. */
export function addArguments(added: readonly string[]): void {
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
}

/**
 * Calls back with the first emitter that matches, as it is constructed. node:test and Mocha take reporters only in
 * place of the project's own, so they are listened to instead.
 */
export function onFirstEmitter<Emitter extends EventEmitter>(
  matches: (emitter: EventEmitter) => boolean,
  listen: (emitter: Emitter) => void,
): void {
  let found = false;
  intercept(EventEmitter, 'init', (init, _args, emitter) => {
    init();
    if (found || !matches(emitter as EventEmitter)) return;
    found = true;
    listen(emitter as Emitter);
  });
}

/** Calls back with the first object that matches and that a promise gives, ahead of the code which awaits it. */
export function onFirstResolved<Value extends object>(
  matches: (value: object) => value is Value,
  use: (value: Value) => void,
): void {
  let found = false;
  let isOurs = false;
  const look = (value: unknown): void => {
    if (found || typeof value !== 'object' || value === null || types.isProxy(value) || !matches(value)) return;
    found = true;
    stop();
    use(value);
  };
  const stop = promiseHooks.onInit((promise) => {
    if (isOurs) return;
    isOurs = true;
    void Promise.prototype.then.call(promise, look, () => {});
    isOurs = false;
  });
}

/**
 * Says that this process is about to take a step which our observing could upset, and which takes a moment. Call the
 * result when the runner has gone on. The promise is a file, so that it is seen from outside while the process spins.
 */
export function promiseSignOfLife({ folder }: ObserverSettings): () => void {
  const file = join(folder, 'starting', String(process.pid));
  writeFileSync(file, '');
  return () => rmSync(file, { force: true });
}
