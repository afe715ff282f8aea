// What Claude has changed that the gate has yet to let through. Each Claude Code process has a record of its own.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isInUse } from '../../../processes/identity.ts';
import { headMoves } from '../../../project/git/head-moves.ts';
import type { GitLocation } from '../../../project/git/location.ts';
import type { Repository } from '../../../project/git/repository.ts';
import { isSameVersion, revertFile } from '../../../project/git/revert-file.ts';
import { namesIn } from '../../../project/paths.ts';
import type { FileChange, FileVersion, TreeId } from '../../../protocol/tree.ts';
import { digest } from '../../../support/digest.ts';
import { orUndefined } from '../../../support/errors.ts';

export interface GatedTurn {
  /** The tree without that work. */
  base: TreeId;
  /** The tree and HEAD's reflog when Claude last got the word: at the prompt, or with what blocks. */
  found: TreeId;
  mark: string;
  /** The tree as the turn left it, once it is over. What changes from then on is the user's. */
  left?: TreeId;
  /** How often the work was handed back since the prompt. */
  rounds: number;
  /** Claude's, as values of the trailer. */
  reasons: string[];
  /** A tree whose faults the user has been told. */
  told?: TreeId;
}

/** The gate is on while this exists, and plugin/launch.mjs looks for it. No clone or checkout can put a file there. */
export function gateFolder({ commonFolder }: Pick<GitLocation, 'commonFolder'>): string {
  return join(commonFolder, 'neuralrelay', 'gate');
}

export class Turns {
  private readonly prefix: string;

  /** `client` is the process's id, which outlasts `/clear`. */
  constructor(
    readonly repository: Repository,
    private readonly client: string,
  ) {
    this.prefix = `${digest(repository.root).slice(0, 12)}-`;
  }

  read(client = this.client): GatedTurn | undefined {
    return orUndefined(() => JSON.parse(readFileSync(this.fileOf(client), 'utf8')) as GatedTurn);
  }

  save(turn: GatedTurn): void {
    writeFileAtomic.sync(this.fileOf(this.client), JSON.stringify(turn), { fsync: false });
  }

  /** At a prompt. Work that was never let through stays in question, and what the user has done since does not. */
  async begin(): Promise<void> {
    const own = this.read();
    // A prompt in the middle of a turn, or after an interruption that nothing reported.
    if (own && own.left === undefined) return this.save({ ...own, rounds: 0 });
    const [found, { mark }] = await Promise.all([this.repository.snapshot(), headMoves(this.repository.root)]);
    const earlier = own ?? (await this.adopt(found));
    const unverified = earlier?.left ? await this.repository.changes(earlier.base, earlier.left) : [];
    const base = await this.without(found, unverified);
    const { told, reasons = [] } = (base !== found && earlier) || {};
    this.save({ base, found, mark, rounds: 0, reasons, told });
  }

  /**
   * The turn as of the tree `now`. What a switch, a pull or a stash did to a file is taken into the base, up to the
   * first commit that the turn made of that file.
   */
  async upTo(turn: GatedTurn, now: TreeId): Promise<GatedTurn> {
    if (now === turn.found && now === turn.base) return turn;
    const { repository } = this;
    const { moves, mark } = await headMoves(repository.root, turn.mark);
    const [first, last] = [moves[0], moves.at(-1)];
    if (!first || !last || moves.every(({ isCommit }) => isCommit)) return { ...turn, found: now, mark };

    const treeOf = (commit: string): Promise<TreeId> => repository.asCommitted(now, commit);
    const arrived = new Map<string, FileVersion | null>(await repository.list(await treeOf(last.to)));
    for (const { from, to } of moves.filter(({ isCommit }) => isCommit).toReversed())
      for (const { path, before } of await repository.changes(await treeOf(from), await treeOf(to)))
        arrived.set(path, before);
    const [atFirst, inBase] = [await repository.list(await treeOf(first.from)), await repository.list(turn.base)];
    const files = [];
    for (const { path, after } of await repository.changes(turn.found, now)) {
      const version = arrived.get(path) ?? null;
      // Merged, since the user's uncommitted edits of the file may have come through the move.
      const move = { path, before: version, after: atFirst.get(path) ?? null };
      const merged = isSameVersion(version, after)
        ? { version }
        : await revertFile(repository, [move], inBase.get(path) ?? null);
      files.push({ path, version: 'version' in merged ? merged.version : version });
    }
    return { ...turn, base: await repository.withFiles(turn.base, files), found: now, mark };
  }

  /** Lines that the user has written over are theirs. */
  private async without(tree: TreeId, changes: FileChange[]): Promise<TreeId> {
    const files = [];
    for (const change of changes) {
      const version = (await this.repository.list(tree)).get(change.path) ?? null;
      const reverted = await revertFile(this.repository, [change], version);
      if ('version' in reverted) files.push({ path: change.path, version: reverted.version });
    }
    return this.repository.withFiles(tree, files);
  }

  /** Clears away the records of clients that have ended, and returns one that left work unverified. */
  private async adopt(now: TreeId): Promise<GatedTurn | undefined> {
    const clients = namesIn(gateFolder(this.repository)).flatMap((name) =>
      name.startsWith(this.prefix) ? name.slice(this.prefix.length) : [],
    );
    let adopted: GatedTurn | undefined;
    for (const client of clients.filter((one) => /^\d+$/.test(one) && !isInUse(Number(one)))) {
      const turn = this.read(client);
      rmSync(this.fileOf(client), { force: true });
      if (turn && turn.left !== turn.base) adopted = turn.left ? turn : { ...(await this.upTo(turn, now)), left: now };
    }
    return adopted;
  }

  private fileOf(client: string): string {
    return join(gateFolder(this.repository), this.prefix + client);
  }
}
