import type { Run } from '../chain/run.ts';
import { secretsOf } from '../project/secrets/detector.ts';
import type { MessagePart } from './message.ts';

/**
 * A message to an agent, less the secrets that checks printed and other agents repeated. What the user wrote stays, and
 * so does a made-up key in a claim, since the work may be about it.
 */
export async function withoutSecrets(
  composing: Promise<readonly MessagePart[]>,
  { run, root }: { run: Run; root: string },
): Promise<MessagePart[]> {
  const [parts, { mask }] = await Promise.all([composing, secretsOf(root)]);
  const said = run.said.map(({ text }) => text);
  const byUser = [run.task, ...said].join('\n');
  const claimed = run.claims.map(({ text, detail }) => `${text} ${detail}`).join('\n');
  const clean = (text: string): string =>
    mask(text, '[redacted]', ({ start, end, certainty }) => {
      const found = text.slice(start, end);
      if (certainty === 'doubtful' || byUser.includes(found)) return false;
      return certainty !== 'likely' || !claimed.includes(found);
    });
  return parts.map((part) => (typeof part === 'object' ? { ...part, text: clean(part.text) } : part && clean(part)));
}
