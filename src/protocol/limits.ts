const KB = 1024;
const MB = 1024 * KB;

/** Well above real use. Past one of these, NeuralRelay refuses what it is given at once, and cuts what it writes. */
export const LIMITS = {
  taskBytes: 256 * KB,
  configBytes: 256 * KB,
  agentBytes: 256 * KB,
  schemaBytes: 256 * KB,
  submissionBytes: 1 * MB,
  /** For one task or note. */
  attachments: 20,
  attachmentBytes: 20 * MB,
  stages: 32,
  checks: 64,
  reworkCycles: 20,
  turns: 1000,
  /** A brief or a follow-up, apart from the user's own words. */
  messageBytes: 96 * KB,
  /** The claims that one stage must give an outcome for. */
  owedClaims: 100,
  /** GitHub takes 65,536 characters in a pull request or a comment, and no character is shorter than a byte. */
  postingBytes: 65_000,
} as const;
