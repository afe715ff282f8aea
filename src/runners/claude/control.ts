// What is said to one `claude` process. Its hooks are called over the same pipes, so they hold where the user has
// turned hooks off, and once this process is gone the client runs no more tool calls.
import { PassThrough } from 'node:stream';
import type { Fields } from '../../support/loose.ts';
import type { AgentRequest, Listener } from '../runner.ts';
import { NO_HOOKS, unfitness } from './fitness.ts';
import { answerHook, HOOK_EVENTS } from './guard.ts';
import type { ClientEvent, ControlAnswer } from './stream-types.ts';

/** In seconds. A call waits for as long as the engine is suspended. */
const HOOK_TIMEOUT = 7 * 24 * 3600;
/** Called as the client takes a message. It is the only sign that hooks run: one that runs none still accepts them. */
const SIGN_OF_HOOKS = 'UserPromptSubmit';

export class Control {
  readonly input = new PassThrough();
  /** Why the client could not be kept in bounds. It is then to be ended at once. */
  refusal: string | undefined;
  private runsHooks = false;
  private readonly awaited = new Map<string, (answer: ControlAnswer) => void>();

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
    private readonly answer = answerHook,
  ) {}

  /** `amend` is given all the settings that the client has loaded, and returns any to be added. */
  async begin(env: NodeJS.ProcessEnv, amend: (settings: Fields) => object | undefined): Promise<void> {
    const hooks = [...HOOK_EVENTS, SIGN_OF_HOOKS].map((event) => [
      event,
      [{ hookCallbackIds: [event], timeout: HOOK_TIMEOUT }],
    ]);
    try {
      const greeting = await this.ask('initialize', { hooks: Object.fromEntries(hooks) });
      const loaded = await this.ask('get_settings');
      const { root: cwd, policy } = this.request;
      this.refusal = await unfitness(greeting, loaded, { env, cwd, level: policy.level });
      if (this.refusal) return void this.input.end();
      const settings = amend(loaded);
      if (settings) await this.ask('apply_flag_settings', { settings });
      // Without `client_composed`, a message that starts with "/" runs as a command, and "@path" inlines that file.
      this.write({ type: 'user', message: { role: 'user', content: this.request.message }, client_composed: true });
    } catch (error) {
      this.refusal = `Claude Code could not be made to keep a stage in bounds (${(error as Error).message}). Run \`claude update\`.`;
      this.input.end();
    }
  }

  read(event: ClientEvent): void {
    if (event.type === 'result') this.input.end();
    if (event.type === 'system' && event.subtype === 'init' && !this.runsHooks) this.refusal = NO_HOOKS;
    if (event.type === 'control_response') this.awaited.get(event.response.request_id)?.(event.response);
    if (event.type !== 'control_request') return;
    const { request_id, request } = event;
    const reply = (response: object): void =>
      this.write({ type: 'control_response', response: { request_id, ...response } });
    if (request.subtype !== 'hook_callback') return reply({ subtype: 'error', error: 'Nobody attends this run.' });
    this.runsHooks = true;
    if (request.input.hook_event_name === SIGN_OF_HOOKS) return reply({ subtype: 'success', response: {} });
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
