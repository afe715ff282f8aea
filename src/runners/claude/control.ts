// What is said to one `claude` process. Its hooks are called over the same pipes, so they hold where the user has
// turned hooks off, and once this process is gone the client runs no more tool calls.
import { PassThrough } from 'node:stream';
import type { Fields } from '../../support/loose.ts';
import type { AgentRequest, Listener } from '../runner.ts';
import { answerHook, HOOK_EVENTS } from './guard.ts';
import type { ClientEvent, ControlAnswer } from './stream-types.ts';

/** In seconds. A call waits for as long as the engine is suspended. */
const HOOK_TIMEOUT = 7 * 24 * 3600;

export class Control {
  readonly input = new PassThrough();
  /** Why the client could not be kept in bounds. It is then given no message. */
  refusal: string | undefined;
  private readonly awaited = new Map<string, (answer: ControlAnswer) => void>();

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
    private readonly answer = answerHook,
  ) {}

  /** `amend` is given all the settings that the client has loaded, and returns any to be added. */
  async begin(amend: (settings: Fields) => object | undefined): Promise<void> {
    const hooks = HOOK_EVENTS.map((event) => [event, [{ hookCallbackIds: [event], timeout: HOOK_TIMEOUT }]]);
    try {
      const { hooks_applied } = await this.ask('initialize', { hooks: Object.fromEntries(hooks) });
      if (hooks_applied === false) throw new Error('it did not apply the hooks');
      const settings = amend(await this.ask('get_settings'));
      if (settings) await this.ask('apply_flag_settings', { settings });
      // Without `client_composed`, a message that starts with "/" runs as a command, and "@path" inlines that file.
      this.write({ type: 'user', message: { role: 'user', content: this.request.message }, client_composed: true });
    } catch (error) {
      this.refusal = (error as Error).message;
      this.input.end();
    }
  }

  read(event: ClientEvent): void {
    if (event.type === 'result') this.input.end();
    if (event.type === 'control_response') this.awaited.get(event.response.request_id)?.(event.response);
    if (event.type !== 'control_request') return;
    const { request_id, request } = event;
    const reply = (response: object): void =>
      this.write({ type: 'control_response', response: { request_id, ...response } });
    if (request.subtype !== 'hook_callback') return reply({ subtype: 'error', error: 'Nobody attends this run.' });
    void this.answer(request.input, this.request, this.listener).then((response) =>
      reply({ subtype: 'success', response }),
    );
  }

  /** Never settles if the client ends first. */
  private async ask(subtype: string, fields: object = {}): Promise<Fields> {
    const answered = new Promise<ControlAnswer>((settle) => this.awaited.set(subtype, settle));
    this.write({ type: 'control_request', request_id: subtype, request: { subtype, ...fields } });
    const { error, response = {} } = await answered;
    if (error !== undefined) throw new Error(error);
    return response;
  }

  private write(message: object): void {
    if (this.input.writable) this.input.write(`${JSON.stringify(message)}\n`);
  }
}
