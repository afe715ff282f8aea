import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { briefFor } from '../../briefs/brief.ts';
import { codeSection } from '../../briefs/code/section.ts';
import { followUp, takeOver } from '../../briefs/follow-ups.ts';
import { instructionsFor } from '../../briefs/instructions.ts';
import { type MessagePart, messageText } from '../../briefs/message.ts';
import { withoutSecrets } from '../../briefs/secrets.ts';
import { newsParts } from '../../briefs/user.ts';
import { layOutAttachments } from '../../chain/attachments.ts';
import { readMeasurement, writeChainJson, writeChainText } from '../../chain/files.ts';
import { instructionsFile, messageFile, readsFile, schemaFile, transcriptFile } from '../../chain/layout.ts';
import { currentStage, isToldTaskAlone, roleOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { allowanceFor, spendLimit, underCeiling } from '../../pipeline/budget.ts';
import { owedBy } from '../../pipeline/ledger/owed.ts';
import { startsConversation } from '../../pipeline/recovery.ts';
import { fingerprints, measureReading } from '../../pipeline/rediscovery.ts';
import type { Activity, Message } from '../../protocol/conversation.ts';
import { handoffSchema, submissionSchema } from '../../protocol/json-schemas.ts';
import { estimateCost, type Prices } from '../../protocol/prices.ts';
import { stageAt } from '../../protocol/roles.ts';
import { envelopeOf } from '../../protocol/submission.ts';
import type { Reading } from '../../protocol/usage.ts';
import { hasBoth } from '../../runners/both.ts';
import { sendMonitored } from '../../runners/monitor.ts';
import type { AgentRequest, Ending, Policy } from '../../runners/runner.ts';
import type { Engine } from '../engine.ts';
import { policyFor } from '../policy.ts';
import { withBoth } from './both.ts';
import { withSteering } from './steering.ts';
import { Witness } from './witness.ts';

export async function sendMessage(engine: Engine, message: Message): Promise<void> {
  const { run, folder, repository } = engine;
  const stage = currentStage(run);
  const planned = stageAt(run.plan.stages, stage.position);
  const policy = policyFor(run.plan, planned, repository.root);
  const continued = startsConversation(stage, message.kind) ? null : stage.conversation;
  const follows = continued !== null && message.kind !== 'brief';
  const news = newsParts(run, stage.news, roleOf(run, stage), owedBy(run, stage));
  const parts = follows
    ? Promise.resolve([...news, ...followUp(message, stage.unanswered)])
    : opening(engine, message, policy);
  const file = messageFile(stage, stage.messages + 1);
  // Under the folder that the agent works in, since from a worktree it may not read the chain.
  const wholeFile = `${run.plan.settings.handoffDir}/${run.id}/${file.replace(/\.md$/, '.whole.md')}`;
  const masked = await withoutSecrets(parts, { run, root: repository.root });
  const { text, whole } = messageText(masked, wholeFile);
  const { maxTurns, commandTimeout, timeMs } = allowanceFor(run, stage, message);
  const request: AgentRequest = {
    stage: stage.name,
    conversation: { id: continued ?? randomUUID(), isNew: continued === null },
    message: text,
    instructionsFile: writeChainText(folder, instructionsFile(stage), instructionsFor(run.plan, planned)),
    schema: submissionSchema(planned.handoff, run.plan.settings.strictHandoffs, envelopeOf(planned)),
    handoffSchema: handoffSchema(planned.handoff),
    model: stage.model,
    effort: planned.effort,
    maxTurns,
    maxUsd: underCeiling(run, spendLimit(run, stage, message), engine.ceilingUsd),
    prices: run.plan.settings.prices,
    root: repository.root,
    policy,
    commandTimeout,
    transcriptFile: join(folder, transcriptFile(stage, stage.messages + 1)),
  };

  writeChainText(folder, file, text);
  layOutAttachments(run, folder, repository.root);
  if (whole) writeChainText(repository.root, wholeFile, whole);
  writeChainJson(folder, schemaFile(stage), request.schema);
  engine.record({ type: 'message_sent', message, conversation: request.conversation.id, file });
  const measure = readMeter(engine.run, folder);
  const { stallTimeoutMs, stageTimeoutMs } = run.plan.settings;
  const witness = new Witness(engine);
  const send = (sent: AgentRequest): Promise<Ending> =>
    withSteering(engine, (signal) =>
      sendMonitored(engine.runners[planned.runner], sent, {
        limits: {
          stallMs: stallTimeoutMs,
          commandMs: commandTimeout.maxMs,
          remainingMs: timeMs,
          stageMs: stageTimeoutMs,
        },
        onActivity: (activity) => witness.hear(repriced(activity, run.plan.settings.prices)),
        onRead: (read) => engine.record({ type: 'read_measured', reading: measure(read) }),
        beforeWrite: (call) => witness.beforeWrite(call),
        signal,
      }),
    ).finally(() => witness.settle());
  const ending = await (hasBoth(policy, planned.runner) ? withBoth(engine, request, send) : send(request));
  engine.record({ type: 'reply_received', ...ending });
  await witness.close();
}

/** A runner's running estimate knows only the built-in prices. */
function repriced(activity: Activity, prices: Prices): Activity {
  if (activity.type !== 'tokens_billed') return activity;
  const { model, usage } = activity;
  return { ...activity, usage: { ...usage, cost_usd: estimateCost(model, usage, prices) ?? usage.cost_usd } };
}

/** The first message of a stage or of a conversation: the brief, and what a failed conversation left behind. */
async function opening({ run, repository, folder }: Engine, message: Message, policy: Policy): Promise<MessagePart[]> {
  const stage = currentStage(run);
  const continued = message.kind === 'brief' && stage.conversation !== null;
  const tests = run.measured ? readMeasurement(folder, run.measured.file).tests : [];
  const code = isToldTaskAlone(run, stage) ? '' : await codeSection({ run, stage, repository, tests, continued });
  const brief = briefFor(run, stage, { policy, code, continued, tests });
  const files = workOf(run, (other) => other === stage).map(({ path }) => path);
  const unanswered = message.kind === 'repair' ? message : stage.unanswered;
  return message.kind === 'brief' ? brief : [...brief, ...takeOver(message, { files, unanswered })];
}

/** Measures each thing that the current stage reads, and keeps its fingerprints for the stages after it. */
function readMeter(run: Run, folder: string): (text: string) => Reading {
  const stage = currentStage(run);
  const contents = (file: string): string =>
    existsSync(join(folder, file)) ? readFileSync(join(folder, file), 'utf8') : '';
  let known: { brief: Set<number>; earlier: Set<number> } | undefined;
  return (text) => {
    known ??= {
      brief: new Set(
        Array.from({ length: stage.messages }, (_, at) => fingerprints(contents(messageFile(stage, at + 1)))).flat(),
      ),
      earlier: new Set(run.stages.slice(0, -1).flatMap((other) => contents(readsFile(other)).split(/\s+/).map(Number))),
    };
    appendFileSync(join(folder, readsFile(stage)), `${fingerprints(text).join(' ')}\n`);
    return measureReading(text, known);
  };
}
