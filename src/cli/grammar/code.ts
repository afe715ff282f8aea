/** Takes a command's operands and then its flags. It may return an exit code. */
type Perform = (...given: never[]) => Promise<number | void>;

/** Each command's code, which is loaded only when it is run. */
export const COMMAND_CODE: Record<string, () => Promise<Perform>> = {
  start: inSmallHeap(async () => (await import('../commands/start.ts')).start.bind(null, 'start')),
  quick: inSmallHeap(async () => (await import('../commands/start.ts')).start.bind(null, 'quick')),
  verify: inSmallHeap(async () => (await import('../commands/verify.ts')).verify),
  tell: async () => (await import('../commands/tell.ts')).tell,
  resume: inSmallHeap(async () => (await import('../commands/resume.ts')).resume),
  stop: async () => (await import('../commands/stop.ts')).stop,
  runs: async () => (await import('../commands/runs.ts')).runs,
  status: async () => (await import('../commands/status.ts')).status,
  chain: async () => (await import('../commands/chain.ts')).chain,
  commit: async () => (await import('../commands/commit.ts')).commit,
  undo: async () => (await import('../commands/undo.ts')).undo,
  open: async () => (await import('../commands/open.ts')).open,
  dashboard: async () => (await import('../commands/dashboard.ts')).dashboard,
  plan: inSmallHeap(async () => (await import('../commands/plan.ts')).plan),
  batch: inSmallHeap(async () => (await import('../commands/batch.ts')).batch),
  init: async () => (await import('../commands/init.ts')).init,
  doctor: async () => (await import('../commands/doctor.ts')).doctor,
  clean: async () => (await import('../commands/clean.ts')).clean,
  gate: async () => (await import('../commands/gate.ts')).gate,
  'plugin install': async () => (await import('../commands/plugin-install.ts')).pluginInstall,
  report: async () => (await import('../commands/report.ts')).report,
  compare: inSmallHeap(async () => (await import('../commands/compare.ts')).compare),
  push: async () => (await import('../commands/push.ts')).push,
  serve: async () => (await import('../commands/serve.ts')).serve,
  'serve remove': async () => (await import('../commands/serve.ts')).serveRemove,
  'token create': async () => (await import('../commands/token.ts')).tokenCreate,
  'token list': async () => (await import('../commands/token.ts')).tokenList,
  'token revoke': async () => (await import('../commands/token.ts')).tokenRevoke,
  worker: inSmallHeap(async () => (await import('../driving/job.ts')).serveJob),
  'batch-detached': inSmallHeap(async () => (await import('../commands/batch.ts')).serveDetachedBatch),
  'dashboard-detached': async () => (await import('../commands/dashboard.ts')).dashboardDetached,
};

/** A run lasts long, and each look at a tree leaves garbage. V8 would grow its heap by 30 MB for it, and gain no time. */
function inSmallHeap(load: () => Promise<Perform>): () => Promise<Perform> {
  return async () => {
    const { setFlagsFromString } = await import('node:v8');
    setFlagsFromString('--heap-growing-percent=30');
    setFlagsFromString('--semi-space-growth-factor=1');
    return load();
  };
}
