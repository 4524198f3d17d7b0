/** Gives out abort signals for work of which only the newest matters. Each aborts the one before. */
export class Latest {
  private controller = new AbortController();

  begin(): AbortSignal {
    this.abandon();
    this.controller = new AbortController();
    return this.controller.signal;
  }

  abandon(): void {
    this.controller.abort();
  }
}
