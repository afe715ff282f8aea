import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { About } from '../../api.ts';

/** Which server the page came from. */
export const Mode = createContext<About['mode']>('local');

export function useMode(): About['mode'] {
  return useContext(Mode);
}
