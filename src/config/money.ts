import type { Prices } from '../protocol/prices.ts';
import type { Budget } from '../protocol/spending.ts';
import { onlyKeys, readFields, requireKeys } from './fields.ts';
import { expected, type Reader, readFlag, valueText } from './readers.ts';

const MOST_USD = 100_000;
const BUDGET = 'an amount in US dollars above 0, such as 2 or 0.50, or none';

/** "2", "$2.50" and "2 USD". A comma could mark decimals or thousands, so it is refused. */
function amountIn(text: string): number | undefined {
  const digits = /^(?:US)?\$? ?(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}) ?(?:USD|\$)?$/i.exec(text.trim())?.[1];
  return digits !== undefined && Number(digits) <= MOST_USD ? Number(digits) : undefined;
}

function budgetIn(text: string): Budget | undefined {
  return /^(none|unlimited)$/i.test(text.trim()) ? 'none' : amountIn(text);
}

export const budget: Reader<Budget> = (value) => budgetIn(valueText(value)) || expected(value, BUDGET);

export function readBudgetFlag(text: string | undefined): Budget | undefined {
  if (text === undefined) return undefined;
  const advice = ' Leave out "$", which a shell takes for a variable.';
  return readFlag('--budget', text, (value) => budgetIn(text) || expected(value, BUDGET, advice));
}

const rate: Reader<number> = (value) =>
  amountIn(valueText(value)) ?? expected(value, 'US dollars per million tokens, such as 2.5');
const PRICE = { input: rate, output: rate, cache_write: rate, cache_read: rate };

export const prices: Reader<Prices> = (value) => {
  if (value.kind !== 'map')
    return expected(value, 'a price for each model, such as "my-model: { input: 2, output: 10 }"');
  const entries = value.entries.map(({ key, value: given }) => {
    const { input = 0, output = 0, cache_write, cache_read } = readFields(given, PRICE, onlyKeys('in a price'));
    if (given.kind === 'empty') expected(given, 'a price, such as { input: 2, output: 10 }');
    else requireKeys(given, ['input', 'output'], '{ input: 2, output: 10 }');
    const name = /^[a-z]+$/i.test(key) ? key.toLowerCase() : key;
    return [name, { input, output, cacheWrite: cache_write ?? input, cacheRead: cache_read ?? input }] as const;
  });
  return Object.fromEntries(entries);
};
