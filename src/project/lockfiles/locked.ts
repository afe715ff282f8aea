/** The text of a manifest, and of the lockfile that may cover it. */
export interface LockedManifest {
  manifest: string;
  lock: string;
  /** The manifest's folder, from the lockfile's. Empty where they are one. */
  folder: string;
  /** The manifest beside the lockfile. */
  rootManifest: string;
  /** The pnpm-workspace.yaml beside the lockfile, which has the catalogs. */
  workspace: string;
  /** The packages of a JavaScript workspace: for each folder, its name. */
  members: ReadonlyMap<string, string | undefined>;
}

/** What the manifest asks for and the lockfile lacks, each in a few words. Throws on a file that cannot be parsed. */
export type Mismatches = (now: LockedManifest, before: LockedManifest) => string[];
