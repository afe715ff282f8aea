import type { Runner } from './runner.ts';

/** Runs nothing. The engine has put the instructions, the message and the schema in files, and the run waits. */
export const externalRunner: Runner = {
  check: async () => 'external: any agent or person does the work',
  send: async () => ({ reply: { kind: 'handed_out' }, reported: null }),
};
