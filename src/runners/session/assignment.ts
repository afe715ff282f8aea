import { readFileSync } from 'node:fs';
import type { Assignment } from '../../../plugin/hooks/stage-messages.ts';
import { toolName } from '../../protocol/roles.ts';
import { digest } from '../../support/digest.ts';
import { oneLine } from '../../support/text.ts';
import type { AgentRequest } from '../runner.ts';

/** An agent that a stage started would be outside the stage's rules and its count of tokens. */
const DELEGATING_TOOLS = ['Agent', 'Task', 'Workflow', 'SendMessage'];

export function isSubmitTool(name: string): boolean {
  return name.startsWith('mcp__neuralrelay__submit_');
}

/** A message, as the subagent that is to be given it. */
export function assignmentFor(request: AgentRequest): Assignment {
  const { conversation, stage, model, effort, policy, schema } = request;
  // Tools are the whole session's, so each schema has a name of its own. It is the same in every run, for the cache.
  const schemaId = digest(schema).slice(0, 6);
  return {
    conversation,
    text: request.message,
    description: `NeuralRelay: ${oneLine(stage, 60)}`,
    model,
    cwd: request.root,
    agent: {
      name: stage.replace(/[^\w-]/g, '-').slice(0, 64),
      prompt: readFileSync(request.instructionsFile, 'utf8'),
      tools: [...new Set(policy.tools.map(toolName))].filter((tool) => !DELEGATING_TOOLS.includes(tool)),
      effort,
      permissionMode: policy.writes ? 'acceptEdits' : 'default',
    },
    submitTool: {
      name: `submit_${schemaId}`,
      description: 'Submit the result of your stage. It is the only way to hand back your work, and it ends your turn.',
      inputSchema: schema,
    },
  };
}
