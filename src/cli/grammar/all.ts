// Every command and its flags, in the order of the help. A command's code is loaded only when it is run.
import type { Command } from 'commander';
import { addManyTaskCommands } from './many.ts';
import { addMeasuringCommands } from './measuring.ts';
import type { Done } from './options.ts';
import { addPageCommands } from './pages.ts';
import { addResultCommands } from './result.ts';
import { addRunCommands } from './run.ts';
import { addSetupCommands } from './setup.ts';
import { addTeamCommands } from './team.ts';

export function addCommands(program: Command, done: Done): void {
  addRunCommands(program.commandsGroup('Hand over a task:'), done);
  addResultCommands(program.commandsGroup('Review the result:'), done);
  addPageCommands(program, done);
  addManyTaskCommands(program.commandsGroup('Larger work:'), done);
  addSetupCommands(program.commandsGroup('Set up:'), done);
  addMeasuringCommands(program.commandsGroup('Measure:'), done);
  addTeamCommands(program.commandsGroup('For a team:'), done);
}
