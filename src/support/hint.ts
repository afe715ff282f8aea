/** One of our commands, as it is typed where the user is: in a shell, or in Claude Code. */
export function hint(command: string): string {
  return `${process.env.NEURALRELAY_HOST === 'claude-code' ? '/' : ''}neuralrelay ${command}`;
}
