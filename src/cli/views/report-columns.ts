import type { Column } from './layout/document.ts';

export function figureColumns(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, figures: true }));
}
