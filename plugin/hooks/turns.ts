// Starts, follows up and stops the subagents that run stages, at the word of the session runner.
import type { AgentInfo, Mod } from './mod-api.ts';
import { hearRelay, tell } from './relay.ts';
import {
  type AgentTotal,
  type Assignment,
  type Order,
  type Question,
  STAGE_PROTOCOL,
  type TurnEnd,
  type Verdict,
} from './stage-messages.ts';

/** One message to an agent, from its assignment until the agent rests. */
interface Turn {
  line: number;
  model: string;
  agentId?: string;
  /** Set once the runner has stopped it or gone. */
  stopped?: boolean;
  error?: TurnEnd['error'];
}

export const OUR_AGENTS = /^neuralrelay:/;
export const OVER = { deny: 'This stage of the NeuralRelay run is over.' };
const LOOK_EVERY_MS = 50;

let address: Promise<string | undefined> | undefined;
/** An agent's first events can come before its id does. */
let starting: Promise<unknown> = Promise.resolve();
let asked = 0;
const awaited = new Map<number, { line: number; settle: (verdict: Verdict) => void }>();
const turns = new Map<number, Turn>();
const agentOfConversation = new Map<string, string>();
const agents = new Set<string>();

/** Where a run can reach this session. Undefined where this Claude Code cannot host one. */
export function relayAddress($: Mod): Promise<string | undefined> {
  address ??= new Promise((listening) => {
    // From a timer, so that the relay belongs to no command and Esc does not end it.
    $.clock.after(0, () => void serve($, listening));
  });
  return address;
}

async function serve($: Mod, listening: (address?: string) => void): Promise<void> {
  try {
    for await (const heard of hearRelay($)) {
      if ('order' in heard) void obey($, heard.line, heard.order);
      else listening(heard.address);
    }
  } catch {
    // Without a relay the session runner refuses to start, and says what to use. The next command tries again.
  }
  address = undefined;
  listening();
  await Promise.all([...turns.keys()].map((line) => stop($, line)));
}

async function obey($: Mod, line: number, order: Order): Promise<void> {
  try {
    switch (order.type) {
      case 'greet':
        return await tell($, line, { type: 'greeting', protocol: STAGE_PROTOCOL, root: await $.session.root() });
      case 'verdict':
        return awaited.get(order.serial)?.settle(order.verdict);
      case 'stop':
        return await stop($, line);
      case 'assign':
        return await assign($, line, order.assignment);
    }
  } catch (error) {
    turns.delete(line);
    await tell($, line, { type: 'refused', reason: error instanceof Error ? error.message : String(error) });
  }
}

async function assign($: Mod, line: number, assignment: Assignment): Promise<void> {
  const { conversation, text, description, model, cwd, agent, submitTool } = assignment;
  const turn: Turn = { line, model };
  turns.set(line, turn);
  const { tool } = await $.tool.register({ ...submitTool, isDeferred: false });
  // An agent's type may name any model, where a spawn takes only an alias.
  const type = await $.agent.register({ ...agent, description, model, tools: [...agent.tools, tool] });
  if (!conversation.isNew) return followUp($, turn, agentOfConversation.get(conversation.id), text);

  const started = $.agent.spawn({ subagentType: type.agent, prompt: text, description, cwd }).then((spawn) => {
    if (spawn.agentId === undefined) throw new Error(spawn.deny);
    turn.agentId = spawn.agentId;
    agents.add(spawn.agentId);
    agentOfConversation.set(conversation.id, spawn.agentId);
  });
  starting = Promise.allSettled([starting, started]);
  return started;
}

async function followUp($: Mod, turn: Turn, agentId: string | undefined, text: string): Promise<void> {
  // An agent counts as running for a while after its turn, and a message sent then might never be read.
  while (!turn.stopped && (await infoOf($, agentId))?.status === 'running') await $.clock.sleep(LOOK_EVERY_MS);
  turn.agentId = agentId;
  const sent = agentId && !turn.stopped ? await $.session.send({ to: { agentId }, text }) : undefined;
  if (!sent?.isDelivered) throw new Error(sent?.reason ?? 'it does not have the conversation');
}

async function stop($: Mod, line: number): Promise<void> {
  const turn = turns.get(line);
  if (turn === undefined) return;
  turn.stopped = true;
  for (const question of awaited.values()) if (question.line === line) question.settle(OVER);
  await starting;
  if (turn.agentId) await stopTask($, turn.agentId);
}

export async function stopTask($: Mod, id: string): Promise<void> {
  // It may have ended by itself.
  await $.tool.call({ tool: 'TaskStop', task_id: id }).catch(() => {});
}

export async function finish(
  $: Mod,
  turn: Turn,
  { reason, answer }: Pick<TurnEnd, 'reason' | 'answer'>,
): Promise<void> {
  turn.stopped = true;
  const error = turn.error && { ...turn.error, resetsAt: await quotaResetsAt($) };
  const total = await totalOf($, turn.agentId);
  turns.delete(turn.line);
  await tell($, turn.line, { type: 'ended', reason, answer, error, total });
}

/** A reload of the plugin forgets its runs, whose agents would go on with nobody to hold them to the rules. */
export async function stopOrphans($: Mod): Promise<void> {
  for (const { id, type, status } of await $.agent.list()) {
    if (!OUR_AGENTS.test(type)) continue;
    agents.add(id);
    if (status === 'running') await stopTask($, id);
  }
}

/** An agent that has no turn, or whose runner has gone, may do nothing. */
export async function ask($: Mod, turn: Turn | undefined, question: Question): Promise<Verdict> {
  if (turn === undefined || turn.stopped) return OVER;
  const serial = ++asked;
  const verdict = new Promise<Verdict>((settle) => awaited.set(serial, { line: turn.line, settle }));
  await tell($, turn.line, { type: 'question', serial, question });
  return verdict.finally(() => awaited.delete(serial));
}

export async function isOurs(agentId: string | undefined): Promise<boolean> {
  if (agentId === undefined) return false;
  if (!agents.has(agentId)) await starting;
  return agents.has(agentId);
}

export function turnOf(agentId: string | undefined): Turn | undefined {
  return agentId === undefined ? undefined : [...turns.values()].findLast((turn) => turn.agentId === agentId);
}

async function infoOf($: Mod, agentId: string | undefined): Promise<AgentInfo | undefined> {
  return (await $.agent.list()).find(({ id }) => id === agentId);
}

export async function totalOf($: Mod, agentId: string | undefined): Promise<AgentTotal | undefined> {
  const { usage, cost } = (await infoOf($, agentId)) ?? {};
  return usage && cost && { usage, usd: cost.usd };
}

async function quotaResetsAt($: Mod): Promise<string | undefined> {
  const spent = (await $.session.usage()).rateLimits.filter(({ percentUsed }) => percentUsed >= 100);
  const times = spent.flatMap(({ resetsAt }) => resetsAt ?? []);
  return times.sort().at(-1);
}
