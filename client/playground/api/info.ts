// What the server says of itself: the languages that it can run, and their limits. It is asked again
// whenever that is needed, until it has answered once.
import { Listeners } from "../support/listeners";
import { ask } from "./client";
import type { Info, Language } from "./types";

const listeners = new Listeners();
let info: Info | undefined;

export async function loadInfo(signal?: AbortSignal): Promise<Info> {
  if (!info) {
    info = await ask<Info>("v1/info", { signal });
    listeners.notify();
  }
  return info;
}

/** Undefined until the server has answered. */
export const knownInfo = () => info;
export const onInfoKnown = (listener: () => void, signal?: AbortSignal) =>
  listeners.add(listener, signal);

/** Undefined if the server lacks the language, or has not answered yet. */
export const detailsOf = (language: Language) =>
  info?.language_details.find(({ name }) => name === language);
