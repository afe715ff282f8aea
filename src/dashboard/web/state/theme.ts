import { signal } from '@preact/signals';
import { orUndefined } from '../../../support/errors.ts';

type Theme = 'light' | 'dark';

const KEY = 'neuralrelay-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');
export const theme = signal(systemTheme());

/** Null follows the system. */
let chosen: Theme | null = null;

export function restoreTheme(): void {
  const stored = orUndefined(() => localStorage.getItem(KEY));
  chosen = stored === 'light' || stored === 'dark' ? stored : null;
  systemIsDark.addEventListener('change', apply);
  apply();
}

/** Going back to the system's theme forgets the choice, so the page follows the system again. */
export function toggleTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  chosen = next === systemTheme() ? null : next;
  // A browser that blocks site data throws here. The choice then lasts until the page is closed.
  orUndefined(() => (chosen ? localStorage.setItem(KEY, chosen) : localStorage.removeItem(KEY)));
  apply();
}

function apply(): void {
  theme.value = chosen ?? systemTheme();
  document.documentElement.dataset.theme = theme.value;
}
