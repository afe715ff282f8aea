// The part of an undo that is about the files that no snapshot holds.
import { toProjectPath } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { type KeptPlace, keptPlace } from '../../project/kept/places.ts';
import { planRestoration, type Recovered, restoreLost } from '../../project/kept/restore.ts';
import { endTurn } from '../../project/kept/turns.ts';
import type { Loss, LostFile } from '../../protocol/kept.ts';
import { asLosses, lostSoFar } from './review.ts';

export interface IgnoredUndo {
  restored: Loss[];
  /** Those that someone else may have had a hand in, or has since. */
  left: Loss[];
  /** Comes after the other files are put back, which may clear the way. The two lists then say what was done. */
  apply(): Promise<void>;
}

export interface LostIgnored {
  /** From the project's root. */
  paths: string[];
  /** `isDisowned` is for the files that the user wants back, whoever changed them. `alone` where only those are. */
  plan(isDisowned?: (path: string) => boolean, alone?: boolean): Promise<IgnoredUndo>;
}

export async function ignoredLostBy(origin: Repository, id: string): Promise<LostIgnored> {
  const place = keptPlace(origin, id);
  const lost = await lostSoFar(place);
  const pathOf = ({ path }: LostFile): string => toProjectPath(origin.prefix, path);
  return {
    paths: lost.map(pathOf),
    async plan(isDisowned = () => false, alone = false) {
      const isForced = (file: LostFile): boolean => isDisowned(pathOf(file));
      const wanted = alone ? lost.filter(isForced) : lost;
      const plan: IgnoredUndo = {
        ...told(place, await planRestoration(place, wanted, isForced)),
        async apply() {
          endTurn(place);
          Object.assign(plan, told(place, await restoreLost(place, wanted, isForced)));
        },
      };
      return plan;
    },
  };
}

function told(place: KeptPlace, { restored, left }: Recovered): Omit<IgnoredUndo, 'apply'> {
  return { restored: asLosses(place, restored), left: asLosses(place, left) };
}
