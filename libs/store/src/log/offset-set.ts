/** A bit per offset, so that five million versions take 625 kB. */
export class OffsetSet {
  private bytes: Uint8Array;

  constructor(bytes: Uint8Array = new Uint8Array(1024)) {
    this.bytes = bytes;
  }

  add(offset: number): void {
    this.addByte(Math.floor(offset / 8), 1 << (offset % 8));
  }

  addByte(index: number, bits: number): void {
    if (index >= this.bytes.length) {
      const larger = new Uint8Array(2 * index + 1);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes[index]! |= bits;
  }

  addAll(other: OffsetSet): void {
    other.bytes.forEach((bits, index) => this.addByte(index, bits));
  }

  overlaps(other: OffsetSet): boolean {
    return this.bytes.some((bits, index) => (bits & (other.bytes[index] ?? 0)) !== 0);
  }

  has(offset: number): boolean {
    return ((this.bytes[Math.floor(offset / 8)] ?? 0) & (1 << (offset % 8))) !== 0;
  }

  /** The offsets below `end` that are in the set, or those that are not, in ascending pages. */
  *pages(end: number, size: number, isIn = true): Generator<number[]> {
    let page: number[] = [];
    for (let offset = this.next(0, end, isIn); offset < end; offset = this.next(offset + 1, end, isIn)) {
      if (page.push(offset) < size) continue;
      yield page;
      page = [];
    }
    if (page.length > 0) yield page;
  }

  toBuffer(): Buffer {
    return Buffer.from(this.bytes);
  }

  /** The first offset from `start` on that is in the set, or that is not. Otherwise `end` or more. */
  private next(start: number, end: number, isIn: boolean): number {
    const { bytes } = this;
    const flip = isIn ? 0 : 0xff;
    let index = Math.floor(start / 8);
    let bits = ((bytes[index] ?? 0) ^ flip) & (0xff << (start % 8));
    while (bits === 0) {
      if (++index >= bytes.length) return isIn ? end : 8 * index;
      bits = bytes[index]! ^ flip;
    }
    return 8 * index + 31 - Math.clz32(bits & -bits);
  }
}
