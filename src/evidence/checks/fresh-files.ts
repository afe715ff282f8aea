import { statSync } from 'node:fs';
import { findFiles } from '../../project/manifests/find-files.ts';

/**
 * Notes the files that a pattern names now. The function that it returns lists those that have been written since.
 * Nothing is deleted, and no clock is trusted.
 */
export function watchFiles(folder: string, pattern: string | undefined): () => string[] {
  const list = (): string[] => (pattern === undefined ? [] : findFiles(folder, pattern));
  const before = new Map(list().map((file) => [file, stampOf(file)]));
  return () => list().filter((file) => ![undefined, before.get(file)].includes(stampOf(file)));
}

function stampOf(file: string): string | undefined {
  try {
    const { ino, size, ctimeNs } = statSync(file, { bigint: true });
    return `${ino} ${size} ${ctimeNs}`;
  } catch {
    return undefined;
  }
}
