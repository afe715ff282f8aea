// A scripted Messages API on loopback. It is all that stands in for a model: the client that talks to it is real.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Tokens {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

export interface Response {
  say?: string;
  calls?: { tool: string; input: unknown }[];
  /** An HTTP error in place of an answer. */
  error?: { status: number; type: string; message: string; headers?: Record<string, string> };
  /** Begin to answer, then go silent or cut the connection. `drop-late` cuts it after all the content. */
  breaks?: 'hang' | 'drop' | 'drop-late';
  /** Time before the first byte, and time spent streaming thought. */
  delayMs?: number;
  thinkMs?: number;
  tokens?: Partial<Tokens>;
}

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
}

export interface ModelRequest {
  model: string;
  system: string;
  tools: string[];
  /** The text of each user turn, tool results included. */
  said: string[];
  /** The JSON of system, tools and messages. */
  bytes: number;
}

export interface ScriptedApi {
  env: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string };
  requests: ModelRequest[];
  /** The sum of what the responses reported. */
  billed: Tokens;
  close(): Promise<void>;
}

interface Body {
  model: string;
  stream?: boolean;
  system?: string | Block[];
  tools?: { name: string }[];
  messages: { role: string; content: string | Block[] }[];
}

function textOf(content: string | Block[] | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((block) => block.text ?? textOf(block.content)).join('\n');
}

export async function startScriptedApi(
  script: (request: ModelRequest) => Response | Promise<Response>,
): Promise<ScriptedApi> {
  const requests: ModelRequest[] = [];
  const billed = { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };

  async function answer(body: Body, out: ServerResponse): Promise<void> {
    const { model, system, tools = [], messages } = body;
    const request = {
      model,
      system: textOf(system),
      tools: tools.map((tool) => tool.name),
      said: messages.filter((message) => message.role === 'user').map((message) => textOf(message.content)),
      bytes: Buffer.byteLength(JSON.stringify({ system, tools, messages })),
    };
    const serial = requests.push(request);
    const response = await script(request);
    if (response.delayMs) await sleep(response.delayMs, undefined, { ref: false });
    if (response.error) return sendError(out, response.error);
    if (out.destroyed) return;

    // Four bytes to a token, and no two requests alike, so that a count taken twice or missed shows in the totals.
    const tokens = {
      input_tokens: Math.ceil(request.bytes / 4),
      output_tokens: Math.ceil(JSON.stringify([response.say, response.calls]).length / 4),
      cache_read_input_tokens: 100 + serial,
      cache_creation_input_tokens: 10 + serial,
      ...response.tokens,
    };
    // An answer that breaks off has reported only the placeholder for its output.
    const reported = { ...tokens, output_tokens: response.breaks ? 1 : tokens.output_tokens };
    for (const kind of Object.keys(billed) as (keyof Tokens)[]) billed[kind] += reported[kind];
    await sendMessage(out, { id: `msg_${serial}`, model, response, tokens, stream: body.stream === true });
  }

  const server = createServer((incoming, out) => {
    if (incoming.url?.split('?')[0] !== '/v1/messages') {
      return sendError(out, { status: 404, type: 'not_found_error', message: 'Not scripted.' });
    }
    text(incoming)
      .then((raw) => answer(JSON.parse(raw) as Body, out))
      .catch((error: unknown) => {
        if (out.headersSent) out.destroy();
        else
          sendError(out, {
            status: 400,
            type: 'invalid_request_error',
            message: `The script failed: ${String(error)}`,
          });
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`, ANTHROPIC_API_KEY: 'scripted-dummy-key' },
    requests,
    billed,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function sendError(out: ServerResponse, { status, type, message, headers }: NonNullable<Response['error']>): void {
  out.writeHead(status, { 'content-type': 'application/json', ...headers });
  out.end(JSON.stringify({ type: 'error', error: { type, message } }));
}

interface Answer {
  id: string;
  model: string;
  response: Response;
  tokens: Tokens;
  stream: boolean;
}

async function sendMessage(out: ServerResponse, { id, model, response, tokens, stream }: Answer): Promise<void> {
  const calls = (response.calls ?? []).map(({ tool, input }, at) => ({
    type: 'tool_use',
    id: `toolu_${id}_${at}`,
    name: tool,
    input,
  }));
  const prose = response.say === undefined && calls.length > 0 ? [] : [{ type: 'text', text: response.say ?? 'Done.' }];
  const stop_reason = calls.length > 0 ? 'tool_use' : 'end_turn';
  const message = { id, type: 'message', role: 'assistant', model, stop_sequence: null };
  if (!stream) {
    out.writeHead(200, { 'content-type': 'application/json' });
    out.end(JSON.stringify({ ...message, content: [...prose, ...calls], stop_reason, usage: tokens }));
    return;
  }

  out.writeHead(200, { 'content-type': 'text/event-stream' });
  const emit = (type: string, data: object = {}): void =>
    void out.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  emit('message_start', {
    message: { ...message, content: [], stop_reason: null, usage: { ...tokens, output_tokens: 1 } },
  });
  if (response.breaks === 'drop') out.socket?.end();
  if (response.breaks === 'hang' || response.breaks === 'drop') return;

  let index = 0;
  const block = async (start: object, deltas: Iterable<object> | AsyncIterable<object>): Promise<void> => {
    emit('content_block_start', { index, content_block: start });
    for await (const delta of deltas) emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index: index++ });
  };
  if (response.thinkMs) await block({ type: 'thinking', thinking: '', signature: '' }, thoughts(response.thinkMs, out));
  for (const said of prose) await block({ ...said, text: '' }, [{ type: 'text_delta', text: said.text }]);
  for (const call of calls)
    await block({ ...call, input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(call.input) }]);
  if (response.breaks) return void setTimeout(() => out.socket?.end(), 200);
  emit('message_delta', {
    delta: { stop_reason, stop_sequence: null },
    usage: { output_tokens: tokens.output_tokens },
  });
  emit('message_stop');
  out.end();
}

async function* thoughts(ms: number, out: ServerResponse): AsyncIterable<object> {
  for (const end = Date.now() + ms; Date.now() < end && !out.destroyed; await sleep(100)) {
    yield { type: 'thinking_delta', thinking: 'Scripted thought. ' };
  }
  yield { type: 'signature_delta', signature: 'c2NyaXB0ZWQ=' };
}
