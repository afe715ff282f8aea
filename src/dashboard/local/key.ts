// Any user of the machine can reach a port on loopback, so the routes answer only to the key in the printed link.
// It is new at each start: while no dashboard runs, anyone can take its port, and hear the key from a tab left open.

import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { bearerOf } from '../app.ts';

export interface Address {
  /** With no closing slash. */
  url: string;
  key: string;
}

export function newKey(): string {
  return randomBytes(16).toString('hex');
}

/** A browser sends no server what follows the "#". */
export function linkTo({ url, key }: Address, path = '/'): string {
  return `${url}${path}#key=${key}`;
}

export function showsKey(c: Context, key: string): Promise<boolean> {
  return timingSafeEqual(bearerOf(c) ?? '', key);
}
