import { removeObservers } from '../test-runners/observing/environment.ts';

// What a test runner tells its own children. A runner that inherits one takes itself for such a child.
const OF_AN_OUTER_RUNNER =
  /^(NODE_TEST_(CONTEXT|WORKER_ID)|NODE_V8_COVERAGE|VITEST(_.*)?|JEST_WORKER_ID|MOCHA_WORKER_ID|PYTEST_(CURRENT_TEST|VERSION|XDIST_(WORKER.*|TESTRUNUID)))$/;

export function checkEnvironment(inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !OF_AN_OUTER_RUNNER.test(name)));
  removeObservers(env);
  // pnpm installs before a script if anything seems to differ, as CI itself may; and in CI it does not ask first.
  return { ...env, CI: 'true', pnpm_config_verify_deps_before_run: 'false' };
}
