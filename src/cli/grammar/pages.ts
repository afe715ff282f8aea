import type { Command } from 'commander';
import { type Done, ID_OPERAND, JSON_FLAG } from './options.ts';

export function addPageCommands(program: Command, done: Done): void {
  program
    .command('open')
    .description("a run's page, in the browser")
    .argument(...ID_OPERAND)
    .option('--no-browser', "only print the link, with the dashboard's key")
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/open.ts')).open(id, flags));
  program
    .command('dashboard')
    .description("this machine's runs, in a browser")
    .option('--port <n>', 'listen on this port (default: 4817, or any free one)')
    .option('--detach', 'go on in the background')
    .option('--stop', 'end the one in the background')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('../commands/dashboard.ts')).dashboard(flags));
  program
    .command('dashboard-detached', { hidden: true })
    .action(async () => done(await (await import('../commands/dashboard.ts')).dashboardDetached()));
}
