import { dirname, resolve } from 'node:path';
import { unusedName } from '../../engine/plan-file.ts';
import { isFolder, isPresent } from '../../project/paths.ts';
import { plannedHandoff } from '../../protocol/planned.ts';
import { EDIT_TOOLS, toolName } from '../../protocol/roles.ts';
import { UserError } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { type RequestFlags, startRequest } from '../start-request.ts';

export async function plan(words: string[], flags: RequestFlags & DrivingFlags & { output?: string }): Promise<number> {
  const output = flags.output === undefined ? unusedName(resolve('plan.yaml')) : newFile(flags.output);
  const pipeline = packageFile('agents', 'plan.yaml');
  const asked = await startRequest({ command: 'plan', words, cwd: process.cwd() }, { ...flags, pipeline });
  // A project's own planner only reads too, whatever tools it lists.
  const stages = asked.plan.stages.map((stage) => ({
    ...stage,
    handoff: plannedHandoff(),
    tools: stage.tools.filter((tool) => !EDIT_TOOLS.includes(toolName(tool))),
  }));
  const request = { ...asked, plan: { ...asked.plan, source: 'the planner', stages, output } };
  return driveFromCli({ start: await withUsableRunners(request, flags.runner) }, flags);
}

function newFile(written: string): string {
  const file = resolve(written);
  if (isPresent(file))
    throw new UserError(`--output: ${oneLine(file)} exists, and is never overwritten. Name a new file.`);
  if (!isFolder(dirname(file)))
    throw new UserError(`--output: there is no folder ${oneLine(dirname(file))}. Make it first.`);
  return file;
}
