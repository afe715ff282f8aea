// Tasks that come after others, whether a user or an agent has listed them.
import { listSome, oneLine } from '../support/text.ts';

export interface OrderFault {
  /** Indexes: of the step, and into its `after`. */
  step: number;
  at: number;
  message: string;
}

/** Why these steps cannot be put in order. Keys are compared in any case. */
export function orderFaults(steps: readonly { key: string; after: readonly string[] }[]): OrderFault[] {
  const keys = steps.map(({ key }) => key);
  const faults: OrderFault[] = [];
  const seen = new Set<number>();
  const visit = (step: number, path: number[]): void => {
    if (seen.has(step)) return;
    seen.add(step);
    steps[step]?.after.forEach((key, at) => {
      const other = indexOfKey(keys, key);
      const refuse = (message: string): void => void faults.push({ step, at, message });
      if (other < 0) return refuse(`no task has the key "${oneLine(key, 70)}". The keys are: ${listSome(keys, 12)}.`);
      if (other === step) return refuse(`"${key}" cannot come after itself. Take that out.`);
      if (!path.includes(other)) return visit(other, [...path, step]);
      const circle = [step, ...path.slice(path.indexOf(other)), step].map((index) => keys[index]);
      refuse(`these wait for each other, so none could start: ${circle.join(' after ')}. Take one of those out.`);
    });
  };
  for (const step of steps.keys()) visit(step, []);
  return faults;
}

export function indexOfKey(keys: readonly string[], key: string): number {
  return keys.findIndex((one) => one.toLowerCase() === key.toLowerCase());
}
