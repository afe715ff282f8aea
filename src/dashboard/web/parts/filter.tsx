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
}

export function Filter({ name, label, usual = '', options }: FilterProps): JSX.Element {
  const chosen = parameter(name) || usual;
  // A link may name what the list does not offer, such as a date.
  const offered = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={(event) => navigate(changed({ [name]: event.currentTarget.value, page: null }))}
    >
      {offered.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}
