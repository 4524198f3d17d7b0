// A browser may refuse storage, or run out of it. The page then works on without it.

export type Lifetime = "localStorage" | "sessionStorage";

export function recall(lifetime: Lifetime, key: string): unknown {
  try {
    return JSON.parse(window[lifetime].getItem(`stackyard.${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether it worked. Storing undefined forgets the key. */
export function store(lifetime: Lifetime, key: string, value: unknown): boolean {
  try {
    if (value === undefined) window[lifetime].removeItem(`stackyard.${key}`);
    else window[lifetime].setItem(`stackyard.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
