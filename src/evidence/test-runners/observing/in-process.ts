import { EventEmitter } from 'node:events';
import { FOLDER_PREFIX, removeObservers } from './environment.ts';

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

/**
 * Calls back with the first emitter that matches, as it is constructed. node:test and Mocha take reporters only in
 * place of the project's own, so they are listened to instead.
 */
export function onFirstEmitter<Emitter extends EventEmitter>(
  matches: (emitter: EventEmitter) => boolean,
  listen: (emitter: Emitter) => void,
): void {
  const constructors = EventEmitter as unknown as { init: (this: EventEmitter, ...args: unknown[]) => void };
  const { init } = constructors;
  let found = false;
  constructors.init = function (...args) {
    init.apply(this, args);
    if (found || !matches(this)) return;
    found = true;
    listen(this as Emitter);
  };
}
