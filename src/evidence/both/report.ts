// What `both` prints.

export interface SideResult {
  /** Such as "exit 1". */
  ending: string;
  output: string;
}

/** What differs between two runs of a test runner that came to the same thing. */
const INCIDENTAL =
  /duration_ms:? [\d.]+| ?\(?\b\d[\d.]* ?(ms|s)\b\)?|\(cached\)|\d\d:\d\d:\d\d|-[\da-f]{16}\b|^ *(Compiling|Duration|Time:) .*/gm;
const MOST_CHARACTERS = 8000;

/** A snippet's output counts to the letter: "5ms" may be the very thing that it was run to show. */
export function areAlike(base: SideResult, change: SideResult, isTestRun: boolean): boolean {
  const essence = ({ output }: SideResult): string => {
    if (!isTestRun) return output;
    // Tests that run side by side end in any order.
    const lines = output.replace(INCIDENTAL, '').split('\n');
    return String(lines.flatMap((line) => line.trim() || []).toSorted());
  };
  return base.ending === change.ending && essence(base) === essence(change);
}

export function titled(title: string, output: string): string {
  const text = output.trimEnd();
  const half = MOST_CHARACTERS / 2;
  const cut = `\n[${text.length - MOST_CHARACTERS} characters left out]\n`;
  const shown = text.length > MOST_CHARACTERS ? text.slice(0, half) + cut + text.slice(-half) : text;
  return `== ${title}${shown && `\n${shown}`}`;
}
