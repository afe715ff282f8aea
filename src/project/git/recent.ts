/**
 * Keeps the last few answers to questions about git objects. An id fixes an object's content, so none goes stale, and
 * each one that is reused saves starting git.
 */
export class Recent<T> {
  private readonly answers = new Map<string, Promise<T>>();

  constructor(private readonly most: number) {}

  /** A failure is not kept, nor an answer that `isWorthKeeping` refuses. */
  get(key: string, ask: () => Promise<T>, isWorthKeeping: (answer: T) => boolean = () => true): Promise<T> {
    const known = this.answers.get(key);
    if (known) return known;
    const [oldest = ''] = this.answers.keys();
    if (this.answers.size >= this.most) this.answers.delete(oldest);
    const asked = ask();
    this.answers.set(key, asked);
    asked.then(
      (answer) => isWorthKeeping(answer) || this.answers.delete(key),
      () => this.answers.delete(key),
    );
    return asked;
  }
}
