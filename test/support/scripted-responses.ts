// A scripted Responses API on loopback. It is all that stands in for a model: the Codex that talks to it is real.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Usage } from '../../src/protocol/usage.ts';
import type { Move } from './cast.ts';
import { type StrictSchema, strictFaults, writtenTo } from './strict-output.ts';

export interface ResponsesRequest {
  model: string;
  /** The text of each user message and tool result. */
  said: string[];
  /** All of it, as JSON. */
  whole: string;
}

export interface ScriptedResponses {
  url: string;
  requests: ResponsesRequest[];
  /** What the responses reported, with each token in one class. */
  billed: Omit<Usage, 'cost_usd'>;
  close(): Promise<void>;
}

type Content = string | { text?: string }[];

interface Body {
  model: string;
  input: { role?: string; content?: Content; output?: Content }[];
  text?: { format?: { strict?: boolean; schema: StrictSchema } };
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('\n');
}

export async function startScriptedResponses(
  script: (request: ResponsesRequest) => Move | Promise<Move>,
): Promise<ScriptedResponses> {
  const requests: ResponsesRequest[] = [];
  const billed = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
  // Codex ends a turn only at a response that calls no tool, so a move that works and submits takes two.
  let postponed: Move | undefined;

  async function answer(body: Body, out: ServerResponse): Promise<void> {
    const { format } = body.text ?? {};
    const [fault] = format?.strict ? strictFaults(format.schema) : [];
    if (fault) return refuse(out, { status: 400, type: 'invalid_json_schema', message: `Invalid schema: ${fault}.` });
    const said = body.input.flatMap(({ role, content, output }) =>
      role === 'user' || output ? textOf(output ?? content) : [],
    );
    const request = { model: body.model, said, whole: JSON.stringify(body) };
    const serial = requests.push(request);
    const move = postponed ?? (await script(request));
    if (move.error) return refuse(out, move.error);
    const code = toolScript(move);
    postponed = code && move.submit !== undefined ? { submit: move.submit } : undefined;

    out.writeHead(200, { 'content-type': 'text/event-stream' });
    const emit = (type: string, data: object): void =>
      void out.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    emit('response.created', { response: { id: `resp_${serial}` } });
    if (move.breaks) return;
    const text =
      move.submit === undefined ? (move.say ?? 'Done.') : JSON.stringify(writtenTo(format?.schema ?? {}, move.submit));
    const item = code
      ? { type: 'custom_tool_call', call_id: `call_${serial}`, name: 'exec', input: code }
      : { type: 'message', id: `msg_${serial}`, role: 'assistant', content: [{ type: 'output_text', text }] };
    emit('response.output_item.done', { item });
    emit('response.completed', {
      response: { id: `resp_${serial}`, usage: bill(serial, move.tokens?.output_tokens) },
    });
    out.end();
  }

  /** No two requests alike, so that a count taken twice or missed shows in the totals. */
  function bill(serial: number, output = 50 + serial): object {
    const [fresh, read, written] = [1000 + serial, 100 + serial, 10 + serial] as const;
    billed.input_tokens += fresh;
    billed.output_tokens += output;
    billed.cache_read_tokens += read;
    billed.cache_write_tokens += written;
    return {
      input_tokens: fresh + read + written,
      input_tokens_details: { cached_tokens: read, cache_write_tokens: written },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 7 },
      total_tokens: fresh + read + written + output,
    };
  }

  const server = createServer((incoming, out) => {
    if (incoming.url !== '/v1/responses')
      return refuse(out, { status: 404, type: 'not_found', message: 'Not scripted.' });
    json(incoming)
      .then((body) => answer(body as Body, out))
      .catch((error: unknown) => {
        if (out.headersSent) out.destroy();
        else
          refuse(out, { status: 400, type: 'invalid_request_error', message: `The script failed: ${String(error)}` });
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    billed,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function refuse(out: ServerResponse, { status, type, message, headers }: NonNullable<Move['error']>): void {
  out.writeHead(status, { 'content-type': 'application/json', ...headers });
  out.end(JSON.stringify({ error: { type, code: type, message } }));
}

/** Codex's models call their tools from a script. Empty for a move that calls none. */
function toolScript({ write = {}, run }: Move): string {
  const files = Object.entries(write).map(([path, content]) => {
    if (content === null) return `*** Delete File: ${path}`;
    return `*** Add File: ${path}\n${content.toString().replace(/\n$/, '').replace(/^/gm, '+')}`;
  });
  const patch = ['*** Begin Patch', ...files, '*** End Patch'].join('\n');
  return [
    files.length > 0 ? `text(await tools.apply_patch(${JSON.stringify(patch)}));` : '',
    run === undefined
      ? ''
      : `text((await tools.exec_command(${JSON.stringify({ cmd: run, yield_time_ms: 30_000 })})).output);`,
  ].join('');
}
