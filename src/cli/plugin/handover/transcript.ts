// What Claude Code's record of a session says. Its format is not promised, so a row of another shape is passed over.
import { readFileSync } from 'node:fs';
import { orUndefined } from '../../../support/errors.ts';

interface Row {
  type?: string;
  imagePasteIds?: number[];
  message?: { model?: string; content?: string | { type: string; source?: { media_type?: string; data?: string } }[] };
}

function rowsWith(transcript: string, text: string): Row[] {
  const lines = orUndefined(() => readFileSync(transcript, 'utf8').split('\n')) ?? [];
  return lines
    .filter((line) => line.includes(text))
    .flatMap((line) => orUndefined(() => JSON.parse(line) as Row) ?? []);
}

export function hasConversation(transcript: string): boolean {
  return rowsWith(transcript, '"assistant"').some(
    (row) => row.type === 'assistant' && row.message?.model !== '<synthetic>',
  );
}

/** By the number in their labels. An editor gives them none, and there they count from 1. */
export function pastedImages(transcript: string): Map<number, { extension: string; bytes: Buffer }> {
  const images = new Map<number, { extension: string; bytes: Buffer }>();
  for (const { type, message, imagePasteIds } of rowsWith(transcript, '"image"')) {
    const blocks = type === 'user' && Array.isArray(message?.content) ? message.content : [];
    for (const [at, { source }] of blocks.filter((block) => block.type === 'image').entries()) {
      const extension = /^image\/(\w+)$/.exec(source?.media_type ?? '')?.[1];
      const bytes = Buffer.from(source?.data ?? '', 'base64');
      if (extension) images.set(imagePasteIds?.[at] ?? images.size + 1, { extension, bytes });
    }
  }
  return images;
}
