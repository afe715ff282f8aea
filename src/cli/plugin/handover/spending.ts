// Which of Claude's shell commands would set agents to work. It goes by their words, as Claude Code's own rules do.

const QUOTED = /"(?:\\.|[^"\\])*"|'[^']*'/gs;
const PIECE = new RegExp(String.raw`(?:${QUOTED.source}|[^;&|\n()\`])+`, 'gs');
const CALL =
  /\bneuralrelay(?:\.cmd|@\S+|\/dist\/cli\.js)?["']?(?::|\s+(?:--\s+)?)["']?(start|quick|plan|resume|batch|compare|verify|tell|go)\b["']?(.*)/s;
const ONLY_HANDLES_TEXT = /^\s*(?:echo|printf|grep|rg|sed|git|gh)\s/;
const RUNS_TEXT = /"\$\((?!cat <<)|\|\s*(?:claude|\w*sh|xargs)\b/;
/** An external stage's agent is the caller, and hands its work to a run that waits for it. */
const FREE = /\s(?:--dry-run|--help|-h|--status|--stop|--submission|--runner[= ]external)(?=[\s=]|$)/;

export function spends(command: string): boolean {
  return (command.replaceAll('\\\n', ' ').match(PIECE) ?? []).some((piece) => {
    const [, name, rest = ''] = CALL.exec(piece) ?? [];
    if (name === undefined || (ONLY_HANDLES_TEXT.test(piece) && !RUNS_TEXT.test(command))) return false;
    // What follows `--` is the task, and what follows `;` inside quotes is another command.
    const [flags = '', ...after] = rest.replace(QUOTED, 'X').split(/\s--\s|\s#|[;&|\n]/);
    const paid = !FREE.test(flags) && (name !== 'verify' || /\s--(?:review|fix)\b/.test(flags));
    return paid || spends(after.join(';'));
  });
}
