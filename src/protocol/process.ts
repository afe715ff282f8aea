/** Names one process for good: a pid alone is handed out again. */
export interface ProcessIdentity {
  pid: number;
  /** When it started, in whatever form the platform gives. Only ever compared. */
  started: string;
  host: string;
  /** Names the list of processes that it is in. Each machine has its own, as has each container. */
  space?: string;
}
