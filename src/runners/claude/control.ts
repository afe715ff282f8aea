// What is said to one `claude` process. Its hooks are called over the same pipes, so they hold where the user has
// turned hooks off, and once this process is gone the client runs no more tool calls.
import { PassThrough } from 'node:stream';
import type { AgentRequest, Listener } from '../runner.ts';
import { answerHook, HOOK_EVENTS } from './guard.ts';
import type { ClientEvent } from './stream-types.ts';

/** In seconds. A call waits for as long as the engine is suspended. */
const HOOK_TIMEOUT = 7 * 24 * 3600;

export class Control {
  readonly input = new PassThrough();
  /** Why the client would not take the hooks. It is then given no message. */
  refusal: string | undefined;

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
  ) {
    const hooks = HOOK_EVENTS.map((event) => [event, [{ hookCallbackIds: [event], timeout: HOOK_TIMEOUT }]]);
    const greeting = { subtype: 'initialize', hooks: Object.fromEntries(hooks) };
    this.write({ type: 'control_request', request_id: 'hooks', request: greeting });
  }

  read(event: ClientEvent): void {
    if (event.type === 'result') this.input.end();
    if (event.type === 'control_response' && event.response.request_id === 'hooks') {
      const { error, response } = event.response;
      this.refusal = error ?? (response?.hooks_applied === false ? 'they were not applied' : undefined);
      if (this.refusal !== undefined) return void this.input.end();
      // Without `client_composed`, a message that starts with "/" runs as a command, and "@path" inlines that file.
      this.write({ type: 'user', message: { role: 'user', content: this.request.message }, client_composed: true });
    }
    if (event.type !== 'control_request') return;
    const { request_id, request } = event;
    const reply = (response: object): void =>
      this.write({ type: 'control_response', response: { request_id, ...response } });
    if (request.subtype !== 'hook_callback') return reply({ subtype: 'error', error: 'Nobody attends this run.' });
    void answerHook(request.input, this.request, this.listener).then((response) =>
      reply({ subtype: 'success', response }),
    );
  }

  private write(message: object): void {
    if (this.input.writable) this.input.write(`${JSON.stringify(message)}\n`);
  }
}
