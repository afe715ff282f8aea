import type { JSX } from 'preact';
import { changed, navigate, parameter } from '../state/location.ts';

export type FilterOption = [value: string, label: string];

interface FilterProps {
  /** In the URL. */
  name: string;
  label: string;
  /** What holds while the URL says nothing. */
  usual?: string;
  options: readonly FilterOption[];
  /** What else in the URL a choice makes out of date. */
  clears?: string[];
}

export function Filter({ name, label, usual = '', options, clears = ['page'] }: FilterProps): JSX.Element {
  const chosen = parameter(name) || usual;
  // A link may name what the list does not offer, such as a date.
  const offered = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const choose = (value: string): void =>
    navigate(changed({ ...Object.fromEntries(clears.map((other) => [other, null])), [name]: value }));
  return (
    <select aria-label={label} value={chosen} onChange={(event) => choose(event.currentTarget.value)}>
      {offered.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}
