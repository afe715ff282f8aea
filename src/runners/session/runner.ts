import { setTimeout as sleep } from 'node:timers/promises';
import { type Report, STAGE_PROTOCOL } from '../../../plugin/hooks/stage-messages.ts';
import { pathWithin } from '../../project/paths.ts';
import type { Fault } from '../../protocol/conversation.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { removeHalfWritten } from '../claude/leftovers.ts';
import { onAbort } from '../client.ts';
import { STOPPED_FAULT, undelivered } from '../faults.ts';
import type { AgentRequest, Ending, Listener, Runner } from '../runner.ts';
import { assignmentFor } from './assignment.ts';
import { openChannel, RELAY_VARIABLE } from './channel.ts';
import { type StageCommands, stageCommands } from './commands.ts';
import { SubagentTurn } from './turn.ts';

/** Time for a stopped agent to end its command and report its cost. */
const GRACE_MS = 2000;
const GREETING_MS = 30_000;

const SESSION_GONE: Fault = {
  kind: 'stopped',
  message: 'The Claude Code session that ran its agent was closed, or reloaded the plugin.',
};

/** Once Esc has stopped one of Claude's turns, Claude Code starts no agent until the user sends something. */
const HELD_BY_ESC = /session was stopped/;
const AFTER_ESC = 'after Esc, send any prompt or command to go on';
const RETRY_MS = 500;

/** Runs each conversation as a subagent of the Claude Code session whose plugin started this process. */
export function sessionRunner(env: NodeJS.ProcessEnv): Runner {
  const address = env[RELAY_VARIABLE];
  return {
    async check(plan) {
      const session = await greet(address);
      if (session === undefined) throw new UserError(noSession(env));
      if (session.protocol !== STAGE_PROTOCOL) {
        throw new UserError(
          'The plugin and the neuralrelay program are of different versions. Run `neuralrelay plugin install`, then /reload-plugins.',
        );
      }
      if (plan.settings.permissions === 'sandbox') {
        throw new UserError(
          "The session runner cannot give a stage a sandbox of its own. Use --runner claude, or --permissions checks, under which this session's own sandbox settings hold.",
        );
      }
      return 'Paid by your login here. The agents are subagents of this Claude Code session, with its permission prompts';
    },
    async send(request, listener, signal) {
      const commands = await stageCommands(request, env);
      for (let tries = 0; ; tries++) {
        const session = await greet(address);
        if (signal.aborted || !address || !session) return undelivered(signal.aborted ? STOPPED_FAULT : SESSION_GONE);
        const atHome = pathWithin(session.root, request.root) !== undefined;
        const outcome = await converse({ address, atHome, commands }, request, listener, signal);
        if (!('refused' in outcome)) return outcome;
        if (signal.aborted) return undelivered(STOPPED_FAULT);
        if (!HELD_BY_ESC.test(outcome.refused)) return undelivered(refusalFault(request, outcome.refused));
        if (tries === 0) listener.onActivity({ type: 'phase_changed', phase: 'permission', detail: AFTER_ESC });
        await sleep(RETRY_MS);
      }
    },
  };
}

function noSession(env: NodeJS.ProcessEnv): string {
  return env.NEURALRELAY_HOST === 'claude-code'
    ? "The session runner is not available here. It needs Claude Code's mods, and works for start, quick and resume in a session that stays open. Use --runner claude, which starts a Claude Code for each stage."
    : 'The session runner works only at the prompt of Claude Code, through /neuralrelay start, quick and resume. From a shell, use --runner claude.';
}

async function greet(address: string | undefined): Promise<{ protocol: number; root: string } | undefined> {
  if (!address) return undefined;
  const channel = openChannel(address);
  const timer = setTimeout(() => channel.close(), GREETING_MS);
  channel.send({ type: 'greet' });
  try {
    for await (const report of channel.reports) return report.type === 'greeting' ? report : undefined;
    return undefined;
  } finally {
    clearTimeout(timer);
    channel.close();
  }
}

async function converse(
  session: { address: string; atHome: boolean; commands: StageCommands },
  request: AgentRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<Ending | { refused: string }> {
  const assignment = assignmentFor(request);
  const turn = new SubagentTurn(request, listener, session.atHome, session.commands);
  const channel = openChannel(session.address);
  const stop = (): void => {
    channel.send({ type: 'stop' });
    setTimeout(() => channel.close(), GRACE_MS).unref();
  };
  const follow = async (): Promise<Extract<Report, { type: 'ended' | 'refused' }> | undefined> => {
    for await (const report of channel.reports) {
      if (report.type === 'refused' || report.type === 'ended') return report;
      if (report.type !== 'question') turn.hear(report);
      else channel.send({ type: 'verdict', serial: report.serial, verdict: await turn.answer(report.question) });
    }
    return undefined;
  };
  channel.send({ type: 'assign', assignment });
  const end = await onAbort(signal, stop, follow()).finally(() => {
    // The mod stops an agent whose channel has closed, so none works on after an error here, or a kill.
    channel.close();
    return session.commands.end();
  });
  if (end?.type === 'refused') return { refused: end.reason };
  removeHalfWritten(turn.unfinished(), request.root);
  return turn.ending(end, signal.aborted ? STOPPED_FAULT : end ? undefined : SESSION_GONE);
}

function refusalFault({ conversation }: AgentRequest, reason: string): Fault {
  const why = oneLine(reason, 300).replace(/\.?$/, '.');
  return conversation.isNew
    ? { kind: 'request_rejected', message: `Claude Code would not start the agent: ${why}` }
    : { kind: 'conversation_lost', message: `This session cannot go on with the agent: ${why}` };
}
