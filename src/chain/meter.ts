import { combineUsage, NO_USAGE, sumUsage, totalTokens, type Usage } from '../protocol/usage.ts';

/**
 * What a stage has spent. The client reports a running total for a conversation when its process ends. A killed
 * process reports nothing, and the next total may or may not include it, so the tokens seen on the stream are kept too.
 */
export interface Meter {
  requests: number;
  /** As the client reported it. */
  reported: Usage;
  /** Seen on the stream, with an estimated cost: from the process now running, */
  streamed: Usage;
  /** from ended processes of this conversation, which its next total may yet include, */
  unreported: Usage;
  /** and from processes that no total will include. */
  lost: Usage;
  /** The client's last total for the current conversation. */
  conversationTotal: Usage;
  conversationRequests: number;
}

export const EMPTY_METER: Meter = {
  requests: 0,
  reported: NO_USAGE,
  streamed: NO_USAGE,
  unreported: NO_USAGE,
  lost: NO_USAGE,
  conversationTotal: NO_USAGE,
  conversationRequests: 0,
};

function partsOf({ reported, streamed, unreported, lost }: Meter): Usage[] {
  return [reported, streamed, unreported, lost];
}

export function meterUsage(meter: Meter): Usage {
  return sumUsage(partsOf(meter));
}

/** The tokens that nothing has put a cost on. */
export function unpricedUsage(meter: Meter): Usage {
  return sumUsage(partsOf(meter).filter(({ cost_usd }) => cost_usd === 0));
}

/** Whether part of the cost is our estimate rather than the client's figure. */
export function isEstimated(meter: Meter): boolean {
  return totalTokens(sumUsage([meter.streamed, meter.unreported, meter.lost])) > 0;
}

export function withStreamed(meter: Meter, usage: Usage, newRequest: boolean): Meter {
  return {
    ...meter,
    requests: meter.requests + Number(newRequest),
    conversationRequests: meter.conversationRequests + Number(newRequest),
    streamed: sumUsage([meter.streamed, usage]),
  };
}

/** The meter of a stage that goes on with an earlier stage's conversation, whose total the client goes on adding to. */
export function carriedOver({ conversationTotal, conversationRequests }: Meter): Meter {
  return { ...EMPTY_METER, conversationTotal, conversationRequests };
}

export function withNewConversation(meter: Meter): Meter {
  return {
    ...meter,
    lost: sumUsage([meter.lost, meter.unreported]),
    unreported: NO_USAGE,
    conversationTotal: NO_USAGE,
    conversationRequests: 0,
  };
}

/** The client's process has ended, with its total for the conversation or without one. */
export function withProcessEnded(meter: Meter, total: Usage | null): Meter {
  if (total === null || totalTokens(total) === 0) {
    return { ...meter, unreported: sumUsage([meter.unreported, meter.streamed]), streamed: NO_USAGE };
  }
  const added = continuesCount(meter, total) ? minus(total, meter.conversationTotal) : total;
  // What was seen on the stream and is not in the client's figure: a killed process, or a request cut off part way.
  const seen = sumUsage([meter.unreported, meter.streamed]);
  const missed = minus(seen, added);
  const share = totalTokens(seen) === 0 ? 0 : totalTokens(missed) / totalTokens(seen);
  const missedCost = sameTokens(missed, meter.unreported) ? meter.unreported.cost_usd : seen.cost_usd * share;
  return {
    ...meter,
    reported: sumUsage([meter.reported, added]),
    lost: sumUsage([meter.lost, { ...missed, cost_usd: missedCost }]),
    streamed: NO_USAGE,
    unreported: NO_USAGE,
    conversationTotal: total,
  };
}

/** Some versions of the client start from zero in each process. Such a total is about what this process streamed. */
function continuesCount(meter: Meter, total: Usage): boolean {
  const before = totalTokens(meter.conversationTotal);
  return totalTokens(total) >= before && (before === 0 || !sameTokens(total, meter.streamed));
}

function minus(a: Usage, b: Usage): Usage {
  return combineUsage(a, b, (x, y) => Math.max(0, x - y));
}

function sameTokens(a: Usage, b: Usage): boolean {
  return totalTokens(minus(a, b)) === 0 && totalTokens(minus(b, a)) === 0;
}
