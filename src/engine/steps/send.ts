import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { briefFor } from '../../briefs/brief.ts';
import { followUp, takeOver } from '../../briefs/follow-ups.ts';
import { instructionsFor } from '../../briefs/instructions.ts';
import { writeChainText } from '../../chain/files.ts';
import { instructionsFile, messageFile, transcriptFile } from '../../chain/layout.ts';
import { currentStage, workOf } from '../../chain/queries.ts';
import { allowanceFor } from '../../pipeline/allowance.ts';
import { startsConversation } from '../../pipeline/recovery.ts';
import type { Message } from '../../protocol/conversation.ts';
import { submissionSchema } from '../../protocol/json-schemas.ts';
import { stageAt } from '../../protocol/roles.ts';
import { sendMonitored } from '../../runners/monitor.ts';
import type { AgentRequest, Policy } from '../../runners/runner.ts';
import type { Engine } from '../engine.ts';
import { policyFor } from '../policy.ts';

export async function sendMessage(engine: Engine, message: Message): Promise<void> {
  const { run, folder, repository } = engine;
  const stage = currentStage(run);
  const planned = stageAt(run.plan.stages, stage.position);
  const policy = policyFor(run.plan, planned, repository.root);
  const continued = startsConversation(stage, message.kind) ? null : stage.conversation;
  const text = continued ? followUp(message, stage.unanswered) : await opening(engine, message, policy);
  const { maxTurns, commandTimeout, timeMs } = allowanceFor(run, stage, message);
  const request: AgentRequest = {
    conversation: { id: continued ?? randomUUID(), isNew: continued === null },
    message: text,
    instructionsFile: writeChainText(folder, instructionsFile(stage), instructionsFor(run.plan, planned)),
    schema: submissionSchema(planned.handoff, run.plan.settings.strictHandoffs),
    model: stage.model,
    effort: planned.effort,
    maxTurns,
    root: repository.root,
    policy,
    commandTimeout,
    transcriptFile: join(folder, transcriptFile(stage, stage.messages + 1)),
  };

  const file = messageFile(stage, stage.messages + 1);
  writeChainText(folder, file, text);
  engine.record({ type: 'message_sent', message, conversation: request.conversation.id, file });
  const { stallTimeoutMs, stageTimeoutMs } = run.plan.settings;
  const ending = await sendMonitored(engine.runners[planned.runner], request, {
    limits: { stallMs: stallTimeoutMs, commandMs: commandTimeout.maxMs, remainingMs: timeMs, stageMs: stageTimeoutMs },
    onActivity: (activity) => engine.record(activity),
    signal: engine.signal,
  });
  engine.record({ type: 'reply_received', ...ending });
}

/** The first message of a conversation: the brief, and what an earlier conversation of this stage left behind. */
async function opening({ run, repository }: Engine, message: Message, policy: Policy): Promise<string> {
  const stage = currentStage(run);
  const [change, cycleChange] = await Promise.all([
    repository.patch(workOf(run)),
    stage.cycle > 0 ? repository.patch(workOf(run, (other) => other.cycle === stage.cycle)) : [],
  ]);
  const brief = briefFor(run, stage, { policy, change, cycleChange });
  const files = workOf(run, (other) => other === stage).map(({ path }) => path);
  return message.kind === 'brief' ? brief : takeOver(brief, message, { files, unanswered: stage.unanswered });
}
