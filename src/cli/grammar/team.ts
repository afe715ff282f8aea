import { type Command, Option } from 'commander';
import { type Done, JSON_FLAG } from './options.ts';

export function addTeamCommands(program: Command, done: Done): void {
  const onDatabase = (command: Command): Command =>
    command
      .option('--database <path|url>', 'a SQLite file or a postgres:// URL (default: $NEURALRELAY_DATABASE, or a file)')
      .option(...JSON_FLAG);
  program
    .command('push')
    .description("send summaries of runs to a team's server")
    .argument('[id]', 'a run id, or the start of one (default: every run)')
    .option('--server <url>', 'the server that NEURALRELAY_TOKEN is for')
    .option('--dry-run', 'only print what would be sent')
    .addOption(new Option('--after-run').hideHelp())
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/push.ts')).push(id, flags)));
  const serving = program
    .command('serve')
    .description("a team's dashboard, of the runs pushed to it")
    .option('--host <address>', 'listen on this address', '127.0.0.1')
    .option('--port <n>', 'listen on this port', '4818');
  onDatabase(serving).action(async (flags) => (await import('../commands/serve.ts')).serve(flags));
  serving
    .command('remove <project> [key]')
    .description('delete a run from the database, and refuse it from then on')
    .option('--all-runs', 'delete the project, with all its runs')
    .configureHelp({ showGlobalOptions: true })
    .action(async (project, key, _, command) =>
      (await import('../commands/serve.ts')).serveRemove(project, key, command.optsWithGlobals()),
    );
  const token = program.command('token').description("who may read from and push to a team's server");
  const creating = token
    .command('create <name>')
    .description('make a token, and show it once')
    .requiredOption('--scope <scopes>', 'read, write or read,write');
  onDatabase(creating).action(async (name, flags) => (await import('../commands/token.ts')).tokenCreate(name, flags));
  onDatabase(token.command('list').description('the names and scopes of the tokens')).action(async (flags) =>
    (await import('../commands/token.ts')).tokenList(flags),
  );
  onDatabase(token.command('revoke <name>').description('end a token at once')).action(async (name, flags) =>
    (await import('../commands/token.ts')).tokenRevoke(name, flags),
  );
}
