const KB = 1024;
const MB = 1024 * KB;

/** Well above real use. Past one of these, NeuralRelay refuses at once. */
export const LIMITS = {
  taskBytes: 256 * KB,
  configBytes: 256 * KB,
  agentBytes: 256 * KB,
  schemaBytes: 256 * KB,
  submissionBytes: 1 * MB,
  stages: 32,
  checks: 64,
  reworkCycles: 20,
  turns: 1000,
} as const;
