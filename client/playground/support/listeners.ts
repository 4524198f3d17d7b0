/** The functions to call when something changes. */
export class Listeners {
  private readonly all = new Set<() => void>();

  /** The listener is dropped when the signal is aborted. */
  add(listener: () => void, signal?: AbortSignal): void {
    if (signal?.aborted) return;
    this.all.add(listener);
    signal?.addEventListener("abort", () => this.all.delete(listener));
  }

  notify(): void {
    for (const listener of [...this.all]) listener();
  }
}
