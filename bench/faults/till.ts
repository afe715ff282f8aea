// Tells from the requests alone whether a stage was paid for twice.
import type { ModelRequest } from '../../test/support/scripted-api.ts';
import { STAGES } from './project.ts';

export interface Served {
  stage: string;
  request: ModelRequest;
  /** Whether the answer was a whole submission. Every one here is valid, so none earns a repair. */
  submitted: boolean;
}

/** What the client answers to a submission. A later request in that conversation carries it back to the API. */
const RECEIPT = 'Structured output provided successfully';

/**
 * Sorts the stages that made a request after the API had sent their submission. It was `lostInFlight` if the same
 * conversation went on with no receipt in it, before any later stage began: the client died before it read the
 * answer. Anything else is `paidTwice`.
 */
export function stagesAskedAgain(served: readonly Served[]): { paidTwice: number; lostInFlight: number } {
  const verdicts = STAGES.map((stage) => {
    const first = served.findIndex((one) => one.stage === stage && one.submitted);
    const later = first < 0 ? [] : served.slice(first + 1);
    const [again, ...more] = later.filter((one) => one.stage === stage);
    if (again === undefined) return 'once';
    const { said } = again.request;
    const unread = again === later[0] && said.length > 1 && !said.some((text) => text.includes(RECEIPT));
    return unread && more.length === 0 ? 'in flight' : 'twice';
  });
  return {
    paidTwice: verdicts.filter((verdict) => verdict === 'twice').length,
    lostInFlight: verdicts.filter((verdict) => verdict === 'in flight').length,
  };
}
