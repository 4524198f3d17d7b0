/** Work of which only the newest matters: beginning again abandons what went before. */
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
