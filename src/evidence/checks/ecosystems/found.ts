/** A check as an ecosystem finds it, before it has a name. */
export interface Found {
  kind: 'test' | 'lint' | 'types';
  run: string;
  junit?: string;
}
