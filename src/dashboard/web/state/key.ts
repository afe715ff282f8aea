// The local dashboard's key. It is kept in localStorage, which belongs to one port. A cookie would also go to every
// other server on localhost.

import { orUndefined } from '../../../support/errors.ts';
import { readingPart } from '../../reading-key.ts';
import { replace } from './location.ts';

const ITEM = 'neuralrelay-key';

/** For a browser that blocks site data, where the key then stays in the address. */
let inAddress: string | undefined;

function heldKey(): string {
  return inAddress ?? orUndefined(() => localStorage.getItem(ITEM)) ?? '';
}

export function maySteer(): boolean {
  return heldKey() !== readingPart(heldKey());
}

export function keyHeader(): Record<string, string> {
  const key = heldKey();
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** Takes the key out of the link that was opened, so that no bookmark or copied address has it. */
export function takeKey(): void {
  // A link opened in this tab, or in another, brings the key of a server that was started again.
  addEventListener('hashchange', () => keyInAddress() && location.reload());
  addEventListener('storage', ({ key }) => key === ITEM && location.reload());
  inAddress = keyInAddress();
  orUndefined(() => {
    if (inAddress === undefined) return;
    // A link that only reads takes nothing from a browser that has the whole key.
    if (!localStorage.getItem(ITEM)?.startsWith(inAddress)) localStorage.setItem(ITEM, inAddress);
    inAddress = undefined;
    replace(location.pathname + location.search);
  });
}

function keyInAddress(): string | undefined {
  return /^#key=([\da-f]+)/.exec(location.hash)?.[1];
}
