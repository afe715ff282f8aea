// What a brief never shows, whoever points at it.
import { mayHoldSecrets } from '../../project/secrets/paths.ts';

const GENERATED_TEXT = /@generated\b|\bDO NOT EDIT\b/;

export function isWithheldPath(path: string): boolean {
  return path.startsWith('../') || mayHoldSecrets(path);
}

export function isWithheldText(text: string): boolean {
  return text.includes('\0') || GENERATED_TEXT.test(text.split('\n', 5).join('\n'));
}
