// The client's output for one message, kept as it comes. After a crash it tells what the journal missed.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { succeeds } from '../../support/errors.ts';
import { messageIn } from '../client.ts';
import type { Recalled, RecallRequest } from '../runner.ts';
import { reportedUsage } from './ending.ts';
import { StreamReader } from './stream.ts';
import type { ClientEvent } from './stream-types.ts';

/** The other stream events are pieces of text, which come again whole. */
const WITH_USAGE = ['message_start', 'message_delta'];

/** Returns a function that keeps a line, and gives its event. */
export function startTranscript(file: string): (line: string) => ClientEvent | undefined {
  let whole = succeeds(() => writeFileSync(file, ''));
  return (line) => {
    const event = messageIn(line) as ClientEvent | undefined;
    const piece = event?.type === 'stream_event' && !WITH_USAGE.includes(event.event?.type ?? '');
    // The client's greeting tells of the user's account.
    const isControl = event?.type?.startsWith('control_');
    // It ends at the first line that does not fit, since one with a hole would mislead. The journal reports a full disk.
    if (whole && !piece && !isControl) whole = succeeds(() => appendFileSync(file, `${line}\n`));
    return event;
  };
}

export function recallTranscript(request: RecallRequest): Recalled {
  const activities: Recalled['activities'] = [];
  let at: string | undefined;
  const reader = new StreamReader(request, {
    onActivity: (activity) => activities.push({ ...activity, at }),
    onOutput() {},
    onRead() {},
  });
  const kept = existsSync(request.transcriptFile) ? readFileSync(request.transcriptFile, 'utf8') : '';
  for (const line of kept.split('\n')) {
    const event = messageIn(line) as ClientEvent | undefined;
    at = event?.timestamp ?? at;
    if (event) reader.read(event);
  }
  return { activities, reported: reportedUsage(reader.seen) };
}
