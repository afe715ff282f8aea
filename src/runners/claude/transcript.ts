// The client's output for one message, kept as it comes. After a crash it tells what the journal missed.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { succeeds } from '../../support/errors.ts';
import { messageIn } from '../client.ts';
import type { Recalled, RecallRequest } from '../runner.ts';
import { SUBMIT_TOOL } from '../tool-calls.ts';
import { reportedUsage } from './ending.ts';
import { StreamReader } from './stream.ts';
import type { ClientEvent } from './stream-types.ts';

/** The other stream events are pieces of text, which come again whole. */
const WITH_USAGE = ['message_start', 'message_delta'];

/** Returns a function that keeps a line. */
export function startTranscript(file: string): (line: string, event: ClientEvent) => void {
  let whole = succeeds(() => writeFileSync(file, ''));
  return (line, event) => {
    const piece = event.type === 'stream_event' && !WITH_USAGE.includes(event.event?.type ?? '');
    // The client's greeting tells of the user's account.
    const isControl = event.type?.startsWith('control_');
    // It ends at the first line that does not fit, since one with a hole would mislead. The journal reports a full disk.
    if (whole && !piece && !isControl) whole = succeeds(() => appendFileSync(file, `${line}\n`));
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
  const events = kept.split('\n').flatMap((line) => (messageIn(line) as ClientEvent | undefined) ?? []);
  for (const event of events) {
    at = event.timestamp ?? at;
    reader.read(event);
  }
  const { taken, offered, offerVoid } = reader.seen;
  // With its engine gone the client takes no submission. This one is paid for, and the engine checks each anyway.
  if (taken === undefined && !offerVoid && endsWithSubmissionAlone(events))
    activities.push({ type: 'submission_seen', submission: offered, at });
  return { activities, reported: reportedUsage(reader.seen) };
}

/** One that came with other calls speaks of work that may not have been done. */
function endsWithSubmissionAlone(events: readonly ClientEvent[]): boolean {
  const calls = events.flatMap((event) => {
    const { id, content } = (event.type === 'assistant' && event.message) || {};
    const uses = Array.isArray(content) ? content.filter(({ type }) => type === 'tool_use') : [];
    return uses.map(({ name }) => ({ response: id, name }));
  });
  const last = calls.filter(({ response }) => response === calls.at(-1)?.response);
  return last.length === 1 && last[0]?.name === SUBMIT_TOOL;
}
