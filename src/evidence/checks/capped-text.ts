/** Keeps the start and the end of a text of any length. */
export class CappedText {
  private head = '';
  private tail = '';
  private length = 0;
  private readonly half: number;

  constructor(limit: number) {
    this.half = Math.floor(limit / 2);
  }

  /** Returns the part of `text` that went into the start, which is never dropped. */
  add(text: string): string {
    const kept = text.slice(0, this.half - this.head.length);
    this.head += kept;
    this.tail += text.slice(kept.length);
    this.length += text.length;
    // Cut only now and then, so that many small pieces do not each copy the whole tail.
    if (this.tail.length > 2 * this.half) this.tail = this.tail.slice(-this.half);
    return kept;
  }

  /** All that follows the start. */
  rest(): string {
    const tail = this.tail.slice(-this.half);
    const dropped = this.length - this.head.length - tail.length;
    return dropped > 0 ? `\n[${dropped} characters left out]\n${tail}` : tail;
  }

  toString(): string {
    return this.head + this.rest();
  }
}
