import type { JSX } from 'preact';
import { spelledOut } from '../../../cli/views/layout/document.ts';

/** Text from a task, an agent or a file. It can neither hide a character nor reorder the text around it. */
export function Quoted({ text }: { text: string }): JSX.Element {
  return <bdi>{spelledOut(text)}</bdi>;
}
