// Readers for JSON that no schema has vouched for. Each makes what it can of any value.

export type Fields = Record<string, unknown>;

const DEEPEST = 8;

/** Whether it is what JSON calls an object: not null, and not a list. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

/** A lone value counts as a list of one. */
export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

/** Also from "8" and "12,400". Null for anything else, and below zero. */
export function amountOf(value: unknown): number | null {
  const amount =
    typeof value === 'string' && /^\d[\d,]*(\.\d+)?$/.test(value.trim()) ? Number(value.replaceAll(',', '')) : value;
  return typeof amount === 'number' && amount >= 0 && amount <= Number.MAX_SAFE_INTEGER ? amount : null;
}

/** From 1 to 10, or null. */
export function scoreOf(value: unknown): number | null {
  const score = amountOf(value);
  return score !== null && score >= 1 && score <= 10 ? score : null;
}

/** Empty where there is nothing to say. */
export function textOf(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value.trim();
  if (typeof value === 'number') return String(value);
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object' || value === null) return '';
  if (depth >= DEEPEST) return '…';
  const parts = Object.entries(value).flatMap(([key, member]) => {
    const text = textOf(member, depth + 1);
    if (text === '') return [];
    return Array.isArray(value) ? text : `${key}: ${text}`;
  });
  return parts.join(Array.isArray(value) ? ', ' : '; ');
}
