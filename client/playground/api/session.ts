// The token that requests carry. It lasts as long as the tab, or stays on the device if the user asks.
//
// Signing out must also reach tabs that hold a token of their own. So it writes a new random value to
// local storage, and a tab's token is good only while that value is the one that it saw at sign-in.
import { Latest } from "../support/latest";
import { Listeners } from "../support/listeners";
import { forget, onStorageChange, recall, store } from "../support/storage";

function readToken(): string | undefined {
  if (recall("sessionStorage", "last-sign-out") !== recall("localStorage", "last-sign-out"))
    forget("sessionStorage", "token");
  const stored = recall("sessionStorage", "token") ?? recall("localStorage", "token");
  return typeof stored === "string" ? stored : undefined;
}

const listeners = new Listeners();
const sessions = new Latest();
let signal = sessions.begin();
let token = readToken();
let isRefused = false;

/** Reads the token again, and tells the listeners if it has changed. */
export function currentToken(): string | undefined {
  const stored = readToken();
  if (stored !== token) {
    token = stored;
    signal = sessions.begin();
    listeners.notify();
  }
  return token;
}
onStorageChange(currentToken);

/** A signal that is aborted when the token changes, so that no work goes on as someone else. */
export const sessionSignal = () => signal;
export const onSessionChange = (listener: () => void) => listeners.add(listener);
/** Whether the last session ended because the server no longer knew its token. */
export const wasTokenRefused = () => isRefused;

export function signIn(value: string, remember: boolean): void {
  isRefused = false;
  forget("sessionStorage", "token");
  forget("localStorage", "token");
  store("sessionStorage", "last-sign-out", recall("localStorage", "last-sign-out") ?? null);
  store(remember ? "localStorage" : "sessionStorage", "token", value);
  currentToken();
}

/** Signs every tab of this browser out. */
export function signOut(): void {
  forget("sessionStorage", "token");
  forget("localStorage", "token");
  store("localStorage", "last-sign-out", Math.random());
  currentToken();
}

/** Call it when the server answers 401 to this token. */
export function dropRefusedToken(value: string): void {
  isRefused = value === token;
  for (const lifetime of ["sessionStorage", "localStorage"] as const)
    if (recall(lifetime, "token") === value) forget(lifetime, "token");
  currentToken();
}
