import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { ClientEvent } from '../../../src/runners/claude/stream-types.ts';
import { recallTranscript, startTranscript } from '../../../src/runners/claude/transcript.ts';
import { SUBMIT_TOOL } from '../../../src/runners/tool-calls.ts';
import { scratchFolder } from '../../support/project.ts';
import { WRITER } from '../contract/harness.ts';

const SUBMISSION = { handoff: { summary: 'Done.' } };
const call = (response, name, input) => ({
  type: 'assistant',
  message: { id: response, content: [{ type: 'tool_use', id: name, name, input }] },
});
const result = (id, content, is_error) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] },
});
const write = (response) => call(response, 'Write', { file_path: 'a.js' });
const submit = call('second', SUBMIT_TOOL, SUBMISSION);

it.each([
  ['had yet to look at', [write('first'), result('Write', 'Done'), submit], 1],
  ['could not take with its engine gone', [submit, result(SUBMIT_TOOL, 'Stream closed', true)], 1],
  ['took', [submit, result(SUBMIT_TOOL, 'Structured output provided successfully')], 1],
  ['found malformed', [submit, result(SUBMIT_TOOL, 'Output does not match required schema', true)], 0],
  ['got together with an edit', [write('second'), submit], 0],
  ['refused, and the agent worked on', [submit, result(SUBMIT_TOOL, 'No', true), write('third')], 0],
])('a submission that the client %s', (_, events, kept) => {
  const root = scratchFolder();
  const transcriptFile = join(root, 'log.jsonl');
  const transcribe = startTranscript(transcriptFile);
  for (const event of events) transcribe(JSON.stringify(event), event as ClientEvent);

  const { activities } = recallTranscript({ root, policy: WRITER, transcriptFile });
  expect(activities.flatMap((one) => (one.type === 'submission_seen' ? one.submission : []))).toEqual(
    Array(kept).fill(SUBMISSION),
  );
});
