// JSON values in the browser's storage. A browser may refuse storage, or run out of it. A value that
// it would not take is then held in memory, so that the page works on until it is closed.

export type Lifetime = "localStorage" | "sessionStorage";

const PREFIX = "stackyard.";

const refused = {
  localStorage: new Map<string, string>(),
  sessionStorage: new Map<string, string>(),
};

/** Gives undefined if the browser throws, as it does when storage is forbidden or full. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function textOf(lifetime: Lifetime, key: string): string | undefined {
  const stored = () => window[lifetime].getItem(PREFIX + key);
  return refused[lifetime].get(key) ?? attempt(stored) ?? undefined;
}

export function recall(lifetime: Lifetime, key: string): unknown {
  return attempt((): unknown => JSON.parse(textOf(lifetime, key) ?? "null")) ?? undefined;
}

/** How many characters the key and its value take up. */
export function sizeOf(lifetime: Lifetime, key: string): number {
  return key.length + (textOf(lifetime, key)?.length ?? 0);
}

/** Says whether the browser took the value. */
export function store(lifetime: Lifetime, key: string, value: unknown): boolean {
  const text = JSON.stringify(value);
  try {
    window[lifetime].setItem(PREFIX + key, text);
    refused[lifetime].delete(key);
    return true;
  } catch {
    refused[lifetime].set(key, text);
    return false;
  }
}

export function forget(lifetime: Lifetime, key: string): void {
  refused[lifetime].delete(key);
  attempt(() => window[lifetime].removeItem(PREFIX + key));
}

/** The keys that start with this text, in sorted order. */
export function keysOf(lifetime: Lifetime, start: string): string[] {
  const stored = (attempt(() => Object.keys(window[lifetime])) ?? [])
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  const all = new Set([...stored, ...refused[lifetime].keys()]);
  return [...all].filter((key) => key.startsWith(start)).sort();
}

/**
 * Calls the listener whenever another tab may have changed local storage. That includes coming back
 * into view, because a tab that the browser has frozen hears no storage events.
 */
export function onStorageChange(listener: () => void): void {
  addEventListener("storage", listener);
  addEventListener("pageshow", listener);
  document.addEventListener("visibilitychange", listener);
}
