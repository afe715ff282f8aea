import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/bill.js';

const items = [
  { name: 'soup', cents: 650, quantity: 2 },
  { name: 'bread', cents: 300, quantity: 1 },
];

test('adds up the items', () => {
  assert.equal(total(items), 1600);
});

test('adds the tip', () => {
  assert.equal(total(items, 10), 1760);
});
