import { expect, test } from 'vitest';
import { placeOf } from '../../../src/protocol/evidence.ts';
import type { Files } from '../../support/project.ts';
import { startRun } from '../measurer/project.ts';

type Row = [name: string, base: Files, change: Files, blocks: string[]];

export const json = (value) => JSON.stringify(value, null, 2);
export const pkg = (more = {}) => ({ 'package.json': json({ name: 'shop', ...more }) });
export const blocked = ({ observations }) =>
  observations.filter((one) => one.blocking).map((one) => `${one.code} ${placeOf(one)}`);

export async function measured(base: Files | string, change: Files) {
  return (await startRun(base, { checks: [] })).attempt(change);
}

export function table(code: string, rows: Row[]) {
  test.concurrent.each(rows)('%s', async (_, base, change, blocks) => {
    expect(blocked(await measured(base, change))).toEqual(blocks.map((place) => `${code} ${place}`));
  });
}
