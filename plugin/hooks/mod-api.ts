// The part of Claude Code's mod API that we use. Its own types exist only where it has loaded the mod.

export interface Mod {
  plugin: { root: string };
  env: { get(name: string): Promise<string | undefined> };
  state: { get(ref: { plugin: 'engine'; key: 'mode' }): Promise<{ value?: string }> };
  clock: { after(ms: number, action: () => void): unknown };
  ui: {
    status(text: string | undefined): void;
    log(text: string): void;
    resolve(event: RowRender): Record<'Box' | 'Text', (props: Record<string, unknown>) => unknown>;
  };
  session: {
    surfaces(): Promise<string[]>;
    append(row: { message: Row }): Promise<unknown>;
  };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    spawn(request: {
      argv: string[];
      env: Record<string, string>;
      input?: string;
    }): AsyncIterable<{ stream: 'stdout' | 'stderr'; text: string }>;
  };
}

interface Row {
  type: 'user' | 'system';
  name?: string;
  content: { type: 'text'; text: string }[];
}

interface RowRender {
  props: { text: string };
}

export interface CommandRun {
  command: string;
  args: string;
}

export interface CommandResult {
  text?: string;
  context?: string[];
  exitCode?: number;
  isTextDisplayOnly?: true;
}

type Next<Event, Result> = ((event: Event) => Promise<Result>) & { signal: AbortSignal };
type Hook<Event, Result> = ($: Mod, event: Event, next: Next<Event, Result>) => Promise<Result>;

export interface On {
  (event: 'session.start', hook: Hook<unknown, unknown>): unknown;
  (event: 'command.run', matcher: { command: RegExp }, hook: Hook<CommandRun, CommandResult>): unknown;
  (event: 'ui.render', matcher: { plugin: string; component: string }, hook: Hook<RowRender, unknown>): unknown;
}
