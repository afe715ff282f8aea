// Any user of the machine can reach a port on loopback, so the routes answer only to the key in the printed link.
// It is new at each start: while no dashboard runs, anyone can take its port, and hear the key from a tab left open.
// Its first half is enough to read. Acting takes all of it, which only a browser or a terminal is given.

import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { bearerOf } from '../app.ts';
import { readingPart } from '../reading-key.ts';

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

/** What goes to a pipe may end up in a log or a model's context, so it gets the key that only reads. */
export function toPrint({ url, key }: Address, { json }: { json?: boolean }): Address {
  return { url, key: process.stdout.isTTY && !json && !process.env.CLAUDECODE ? key : readingPart(key) };
}

export function showsKey(c: Context, key: string): Promise<boolean> {
  return timingSafeEqual(readingPart(bearerOf(c) ?? ''), readingPart(key));
}

export function showsWholeKey(c: Context, key: string): Promise<boolean> {
  return timingSafeEqual(bearerOf(c) ?? '', key);
}
