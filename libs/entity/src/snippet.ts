/** How far past a snippet's end the bytes are touched. */
export const SNIPPET_SLACK = 3;

/** A few bytes that recur, such as a key. It is compared and copied four at a time. */
export class Snippet {
  readonly length: number;
  private readonly words: number[] = [];
  private readonly lastMask: number;

  constructor(bytes: Uint8Array, start = 0, end = bytes.length) {
    this.length = end - start;
    for (let at = start; at < end; at += 4) {
      let word = 0;
      for (let byte = Math.min(at + 4, end) - 1; byte >= at; byte--) word = (word << 8) | bytes[byte]!;
      this.words.push(word);
    }
    this.lastMask = (-1 >>> (8 * (-this.length & 3))) | 0;
  }

  isAt(view: DataView, at: number): boolean {
    const { words } = this;
    const last = words.length - 1;
    for (let index = 0; index < last; index++, at += 4)
      if (view.getInt32(at, true) !== words[index]) return false;
    return (view.getInt32(at, true) & this.lastMask) === words[last];
  }

  /** Gives its end. */
  writeTo(view: DataView, at: number): number {
    const { words } = this;
    for (let index = 0; index < words.length; index++) view.setInt32(at + 4 * index, words[index]!, true);
    return at + this.length;
  }
}
