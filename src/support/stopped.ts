import { UserError } from './errors.ts';

/** The user stopped a run while it was being set up, so no journal says so: exit 130. */
export class StoppedEarly extends UserError {
  override name = 'StoppedEarly';
}
