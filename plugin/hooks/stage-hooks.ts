// Puts each request and tool call of a stage's agent to the session runner. Other agents' events pass untouched.
import type { Check, Checked, Mod, On, StepChunk, StepResult, ToolResult } from './mod-api.ts';
import { tell } from './relay.ts';
import { ask, finish, isOurs, OUR_AGENTS, OVER, stopTask, totalOf, turnOf } from './turns.ts';

const OUR_TOOLS = /^mcp__neuralrelay__/;
/** A hook that could match a web tool would keep Claude's own from going to the background. */
const ALL_BUT_WEB_TOOLS = /^(?!Web(Fetch|Search)$)/;
const OUTPUT_EVERY_MS = 500;

/** By call, for the commands that are under way. */
const preambles = new Map<string, string>();
const DISPLACED = 'A hook changed the first line of this command, which holds it inside the project.';

export function hostStages(on: On): void {
  hideFromClaude(on);
  followRequests(on);
  guardTools(on);
}

function hideFromClaude(on: On): void {
  on('agent.offer', { agent: OUR_AGENTS }, async (_, event) => ({ isOffered: turnOf(event.agentId) !== undefined }));
  on('tool.offer', { tool: OUR_TOOLS }, async (_, event) => ({ isOffered: OUR_AGENTS.test(event.subagentType ?? '') }));
  // A report that reached Claude would start a turn of its own.
  on('agent.report', { subagentType: OUR_AGENTS }, async () => ({ consumed: 'It went to the NeuralRelay run.' }));
}

function followRequests(on: On): void {
  on('turn.step', { agentId: /./ }, async function* ($, event, next): AsyncGenerator<StepChunk, StepResult> {
    if (!(await isOurs(event.agentId))) return yield* next(event);
    const turn = turnOf(event.agentId);
    const { deny } = await ask($, turn, { type: 'request', total: await totalOf($, event.agentId) });
    if (turn === undefined || deny) {
      // An answer made up here ends the agent's turn, and costs no request.
      const answer = deny ?? OVER.deny;
      yield { kind: 'text', index: 0, text: answer };
      return { turnId: event.turnId, index: event.index, answer, toolUses: [], stopReason: 'end_turn', usage: null };
    }
    // The router may change the model of a conversation that has begun.
    const response = next({ ...event, model: turn.model });
    let toldAt = 0;
    let piece = await response.next();
    for (; !piece.done; piece = await response.next()) {
      if (Date.now() - toldAt > OUTPUT_EVERY_MS) {
        toldAt = Date.now();
        await tell($, turn.line, { type: 'output' });
      }
      yield piece.value;
    }
    await tell($, turn.line, { type: 'response', tokens: piece.value.usage });
    return piece.value;
  });

  on('classic.StopFailure', { agent_type: OUR_AGENTS }, async (_, event, next) => {
    const turn = turnOf(event.agent_id);
    if (turn) turn.error = { kind: event.error, text: event.last_assistant_message ?? '' };
    return next(event);
  });

  on('turn.complete', { agentId: /./ }, async ($, event, next) => {
    const turn = (await isOurs(event.agentId)) ? turnOf(event.agentId) : undefined;
    if (turn) $.clock.after(0, () => void finish($, turn, event));
    return next(event);
  });
}

/** Claude Code skips a hook that fails, so each of these has a `catch` that refuses. */
function guardTools(on: On): void {
  on('tool.call', { agentId: /./, tool: ALL_BUT_WEB_TOOLS }, async ($, event, next) => {
    const { tool: name, tool_use_id: id, agentId, ...input } = event;
    if (!(await isOurs(agentId))) return next(event);
    const turn = turnOf(agentId);
    const { deny, changes, preamble } = await ask($, turn, { type: 'call', use: { id, name, input } });
    if (turn === undefined || deny) return { deny };
    if (preamble) preambles.set(id, preamble);
    const call = { ...event, ...changes, ...(preamble && { command: preamble + String(changes?.command) }) };
    const answer = await inForeground($, await next(call).finally(() => preambles.delete(id)));
    const isError = answer.isError === true || answer.deny !== undefined;
    await tell($, turn.line, { type: 'result', id, text: answer.deny ?? answer.text ?? '', isError });
    return answer;
  }).catch(async (_, event, next) => (!next.called && (await isOurs(event.agentId)) ? OVER : next(event)));

  on('tool.check', { agentId: /./ }, async ($, event, next) => {
    const checked = await next(event);
    if (!(await isOurs(event.agentId))) return checked;
    const input = asTyped(event.tool_use_id, event.input);
    if (input === undefined) return { decision: 'deny', reason: DISPLACED };
    const judged = input === event.input ? checked : await checkedAsTyped($, { ...event, input }, checked);
    const { decision, reason, rule, hook, setting, plugin, ceiling } = judged;
    const configured = [rule, hook, setting, plugin, ceiling].some(Boolean);
    const verdict = await ask($, turnOf(event.agentId), {
      type: 'permission',
      use: { id: event.tool_use_id, name: event.tool, input },
      permission: { decision, reason, configured },
    });
    if (verdict.deny) return { decision: 'deny', reason: verdict.deny };
    if (verdict.decision) return { decision: verdict.decision };
    // The client's own ask may go to its classifier, where one of ours would go to the user.
    return decision === checked.decision ? checked : { decision, reason };
  }).catch(async (_, event, next) => ((await isOurs(event.agentId)) ? { decision: 'deny' } : next(event)));

  on('tool.run', { agentId: /./, tool: ALL_BUT_WEB_TOOLS }, async ($, event, next) => {
    const { tool: _, tool_use_id: id, agentId, ...given } = event;
    if (!(await isOurs(agentId))) return next(event);
    const input = asTyped(id, given);
    if (input === undefined) return { deny: DISPLACED };
    const { deny } = await ask($, turnOf(agentId), { type: 'run', id, input });
    if (deny) return { deny };
    return OUR_TOOLS.test(event.tool) ? { result: 'Submitted.', isEnd: true } : next(event);
  }).catch(async (_, event, next) => (!next.called && (await isOurs(event.agentId)) ? OVER : next(event)));
}

/** A call's input without its preamble. Undefined where one of the user's hooks has displaced that. */
function asTyped(id: string, input: Check['input']): Check['input'] | undefined {
  const preamble = preambles.get(id);
  if (preamble === undefined) return input;
  const command = String(input.command);
  return command.startsWith(preamble) ? { ...input, command: command.slice(preamble.length) } : undefined;
}

/** No rule of the user's allows the preamble, so what the client makes of the command alone counts, unless they object. */
async function checkedAsTyped($: Mod, { tool, input }: Check, whole: Checked): Promise<Checked> {
  const objects = whole.decision === 'deny' || (whole.decision === 'ask' && (whole.rule ?? whole.hook ?? whole.plugin));
  if (objects) return whole;
  const alone = await $.tool.check({ tool, input });
  const isPlainAsk = alone.decision === 'ask' && !alone.rule && !alone.setting;
  return whole.decision === 'allow' && isPlainAsk ? whole : alone;
}

/** A session moves a slow command to the background, where it would go on changing files after its call had ended. */
async function inForeground($: Mod, answer: ToolResult): Promise<ToolResult> {
  const task = (answer.result as { backgroundTaskId?: string } | undefined)?.backgroundTaskId;
  if (task === undefined) return answer;
  await stopTask($, task);
  return { deny: 'The command did not finish in its time, and was ended.' };
}
