import type { Run } from '../../chain/run.ts';
import { printable } from '../../support/text.ts';

export function outcomeText(run: Run): string {
  return printable(`Run ${run.id}: ${run.status}\n${run.reason?.message ?? ''}`);
}
