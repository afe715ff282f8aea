// What the mod and `neuralrelay bridge` say to each other: one JSON request in, and a JSON message a line out.

export interface SlashCommand {
  /** As Claude Code names it: `neuralrelay:start`, or `neuralrelay:neuralrelay` for `/neuralrelay`. */
  name: string;
  /** All that follows the name, as typed. */
  args: string;
  permissionMode?: string;
  session: string;
  /** Whether Claude has said anything in it. */
  hasConversation: boolean;
  /** Where the session runner can reach this session. */
  relay?: string;
}

export type Message =
  /** The command's output. `note` is for Claude. `watch` is true when it left a run going on in the background. `suggestion` is for the prompt. */
  | { type: 'answer'; text: string; exitCode: number; note?: string; watch?: boolean; suggestion?: string }
  /** The command goes on to Claude, who is to draft its task. */
  | { type: 'pass' }
  /** The line under the prompt. Without text it is removed. */
  | { type: 'status'; text?: string }
  /** For the user alone. */
  | { type: 'notice'; text: string }
  /** For Claude alone, with the next request that the user makes. */
  | { type: 'note'; text: string };
