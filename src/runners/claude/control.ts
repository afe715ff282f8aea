// What is said to one `claude` process. Its hooks are called over the same pipes, so they hold where the user has
// turned hooks off, and once this process is gone the client runs no more tool calls.
import type { Launch } from '../../processes/supervised.ts';
import { UserError } from '../../support/errors.ts';
import { type Fields, fieldsOf, textOf } from '../../support/loose.ts';
import { Client, ClientEnded } from '../client.ts';
import { askClaude, findClaude } from './client.ts';
import { type Profile, refuseOld } from './fitness.ts';
import { AS_STREAM, MCP_IS_MANAGED, NO_MCP, stageSession } from './invocation.ts';
import type { ClientEvent, ControlAnswer, HookCall } from './stream-types.ts';

/** In seconds. A call waits for as long as the engine is suspended. */
const HOOK_TIMEOUT = 7 * 24 * 3600;
/** Called as the client takes a message. It is the only proof that hooks run: one that runs none still accepts them. */
const SIGN_OF_HOOKS = 'UserPromptSubmit';
const HOOKS = Object.fromEntries(
  ['PreToolUse', 'PermissionRequest', SIGN_OF_HOOKS].map((event) => [
    event,
    [{ hookCallbackIds: [event], timeout: HOOK_TIMEOUT }],
  ]),
);
/** The settings of a client that is sent no message. As in a stage, simple mode is switched off. */
const ONLY_ASKED = { disableAllHooks: true, env: { CLAUDE_CODE_SIMPLE: '0' } };

interface Hearers {
  onEvent(event: ClientEvent, line: string): void;
  onHook(call: HookCall): Promise<object>;
}

export class Control extends Client<ControlAnswer> {
  hasCalledHook = false;

  constructor(
    launch: Launch,
    private readonly hearers?: Hearers,
  ) {
    super(launch);
  }

  /** Must come first. Throws a `UserError` for a client that is too old to be asked. */
  async greet(): Promise<Profile> {
    const greeting = await this.ask('initialize', { hooks: HOOKS });
    // Only older clients leave it out of their greeting.
    const version = textOf(greeting.claude_code_version) || (await versionOf(this.launch));
    refuseOld(version);
    const settings = await this.ask('get_settings');
    // A client that does not know the question is found out by its first message.
    const { bareMode } = await this.ask('get_hooks_listing').catch((): Fields => ({}));
    const runsHooks = greeting.hooks_applied !== false && !bareMode;
    return { version, account: fieldsOf(greeting.account), settings, runsHooks };
  }

  async ask(subtype: string, fields: object = {}): Promise<Fields> {
    const call = { type: 'control_request', request_id: subtype, request: { subtype, ...fields } };
    const { error, response = {} } = await this.request(subtype, call);
    if (error === undefined) return response;
    throw new UserError(`Claude Code could not be made to keep a stage in bounds (${error}). Run \`claude update\`.`);
  }

  /** The client ends its commands and gives a result, with its cost. */
  interrupt(): void {
    this.ask('interrupt', { cancel_queued: true }).catch(() => {});
    void this.close();
  }

  protected receive(event: ClientEvent, line: string): void {
    if (event.type === 'control_response') this.answered(event.response.request_id, event.response);
    if (event.type === 'control_request') void this.answer(event);
    this.hearers?.onEvent(event, line);
  }

  private async answer({ request_id, request }: ClientEvent & { type: 'control_request' }): Promise<void> {
    const reply = (response: object): void =>
      this.send({ type: 'control_response', response: { request_id, ...response } });
    if (request.subtype !== 'hook_callback') return reply({ subtype: 'error', error: 'Nobody attends this run.' });
    this.hasCalledHook = true;
    const isSign = request.input.hook_event_name === SIGN_OF_HOOKS;
    reply({ subtype: 'success', response: isSign ? {} : await this.hearers?.onHook(request.input) });
  }
}

/** Asks what a stage asks before its first message, and sends none. */
export async function profileOf(env: NodeJS.ProcessEnv, cwd: string, flags = [NO_MCP]): Promise<Profile> {
  const args = ['--no-session-persistence', ...AS_STREAM, '--settings', JSON.stringify(ONLY_ASKED), ...flags];
  const control = new Control({ command: findClaude(env), args, cwd, env: stageSession(env) });
  try {
    return await control.onlyAsk(() => control.greet());
  } catch (error) {
    if (!(error instanceof ClientEnded)) throw error;
    if (flags.length > 0 && MCP_IS_MANAGED.test(error.message)) return profileOf(env, cwd, []);
    refuseOld(await versionOf(control.launch));
    throw error;
  }
}

async function versionOf({ env, cwd }: Launch): Promise<string> {
  return /\d+\.\d+\.\d+/.exec((await askClaude(['--version'], env, cwd)).stdout)?.[0] ?? '';
}
