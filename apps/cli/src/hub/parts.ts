/** What a process has opened. It is closed in the opposite order. */
export class Parts {
  private readonly opened: { close(): unknown }[] = [];

  add<Part extends { close(): unknown }>(part: Part): Part {
    this.opened.unshift(part);
    return part;
  }

  /** One that fails to close must not leave the others open, which would keep the process for ever. */
  async close(): Promise<void> {
    const errors: unknown[] = [];
    for (const part of this.opened) {
      try {
        await part.close();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
