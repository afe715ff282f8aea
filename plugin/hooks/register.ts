// The mod carries text between Claude Code and `neuralrelay bridge`, which makes every decision.
import type { Message, SlashCommand } from './messages.ts';
import type { CommandResult, CommandRun, Mod, On } from './mod-api.ts';
import { takeMessages } from './relay.ts';
import { hostStages } from './stage-hooks.ts';
import { relayAddress, stopOrphans } from './turns.ts';

const EXIT_USAGE = 2;
const NO_NODE =
  'NeuralRelay could not run node. Install Node 20.19 or later (https://nodejs.org), put it on PATH, and start Claude Code again.';
const INTERRUPTED = 'Interrupted. If a run had already begun, it will be shown here.';
const LOOKS_AFTER_ESC_MS = [2000, 8000, 30_000];
/** The prompt takes no suggestion until the command has ended. */
const SUGGESTS_AFTER_MS = 300;

/** Watchers take turns, so that a run is never reported twice and one begun as a watcher ends is not missed. */
let watching: Promise<unknown> = Promise.resolve();

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    if (await $.env.get('NEURALRELAY_STAGE')) return next(event);
    watch($);
    await stopOrphans($).catch(() => {});
    return next(event);
  });
  hostStages(on);
  on('turn.complete', { reason: /^(?!answer$)/ }, async ($, event, next) => {
    // No hook runs for such a turn, and the gate must know where Claude's edits end and the user's begin.
    if (event.agentId === undefined) await bridge($, 'gate-interrupted', '{}', () => {}).catch(() => {});
    return next(event);
  });
  on('turn.complete', { answer: /^`{3,}neuralrelay\b/m }, async ($, event, next) => {
    // The Stop hook has shown the draft. Asking for it again puts its code at the prompt.
    if (event.agentId === undefined) $.clock.after(0, () => void answer($, { command: 'neuralrelay:go', args: '' }));
    return next(event);
  });
  on('command.run', { command: /^neuralrelay:/ }, async ($, event, next) => {
    const answered = (await $.env.get('NEURALRELAY_STAGE')) ? undefined : await answer($, event, next.signal);
    return answered ?? next(event);
  });
  on('ui.render', { plugin: 'neuralrelay', component: 'notice' }, async ($, event) => {
    const { Box, Text } = $.ui.resolve(event);
    const body = Box({ paddingLeft: 2, children: Text({ children: event.props.text }) });
    return Box({ flexDirection: 'column', children: [Text({ bold: true, children: '● NeuralRelay' }), body] });
  });
}

/** Undefined where the command is for Claude. */
async function answer($: Mod, { command, args }: CommandRun, esc?: AbortSignal): Promise<CommandResult | undefined> {
  const { value: permissionMode } = await $.state.get({ plugin: 'engine', key: 'mode' });
  const hasConversation = (await $.session.messages({ last: 200 })).some(({ role }) => role === 'assistant');
  const [session, relay] = [await $.session.id(), await relayAddress($)];
  const request: SlashCommand = { name: command, args, permissionMode, session, hasConversation, relay };
  let passes = false;
  let result: CommandResult | undefined;
  const complaint = await bridge($, 'command', JSON.stringify(request), (message) => {
    passes ||= message.type === 'pass';
    if (message.type !== 'answer') return;
    result = { text: message.text, exitCode: message.exitCode, context: message.note ? [message.note] : [] };
    if (message.watch) watch($);
    const text = message.suggestion;
    if (text) $.clock.after(SUGGESTS_AFTER_MS, () => void $.prompt.suggest({ text }));
  }).catch(() => NO_NODE);
  if (passes) return undefined;
  if (esc?.aborted && !result) {
    // The run has a process of its own, so it may yet appear.
    for (const ms of LOOKS_AFTER_ESC_MS) watch($, ms);
    result = { text: INTERRUPTED };
  }
  result ??= { text: complaint || 'NeuralRelay ended without an answer.', exitCode: EXIT_USAGE };
  return { ...result, isTextDisplayOnly: true };
}

function watch($: Mod, afterMs = 0): void {
  // From a timer, so that the watcher belongs to no command and Esc does not end it.
  $.clock.after(afterMs, () => {
    // A broken install is reported when a command is typed, not at the start of every session.
    watching = watching.then(() => bridge($, 'watch', '', (message) => show($, message))).catch(() => {});
  });
}

async function show($: Mod, message: Message): Promise<void> {
  if (message.type === 'status') $.ui.status(message.text);
  if (message.type === 'notice') await showNotice($, message.text);
  if (message.type === 'note') {
    await $.session.append({ message: { type: 'user', content: [{ type: 'text', text: message.text }] } });
  }
}

/** A log holds one dim line. Only a terminal draws a plugin's own row, which can hold more. */
async function showNotice($: Mod, text: string): Promise<void> {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  if (lines.length > 1 && (await $.session.surfaces()).includes('terminal')) {
    await $.session.append({
      message: { type: 'system', name: 'neuralrelay.notice', content: [{ type: 'text', text }] },
    });
  } else {
    for (const line of lines) $.ui.log(line);
  }
}

/** Resolves to what was written on stderr. Rejects where Node cannot be started. */
async function bridge($: Mod, job: string, input: string, take: (message: Message) => unknown): Promise<string> {
  const argv = ['node', `${$.plugin.root}/launch.mjs`, job];
  const unread = { stdout: '', stderr: '' };
  for await (const { stream, text } of $.process.spawn({ argv, input, env: await $.process.hookEnv() })) {
    unread[stream] += text;
    const { messages, rest } = takeMessages<Message>(unread.stdout);
    unread.stdout = rest;
    for (const message of messages) await take(message);
  }
  return unread.stderr.trim();
}
