import type { Program, RunResult } from "../api/types";
import { element, emptyState } from "../support/dom";

/** A run that has ended. Runs repeat exactly, so a panel may run it again to see more. */
export interface Run {
  program: Program;
  /** Undefined if the user stopped it. */
  result: RunResult | undefined;
  /** What it cost; or, if it was stopped, the most that it could have. */
  instructions: number;
  /** Its instruction limit. */
  limit: number;
}

export function beforeAnyRun(title: string, promise: string): HTMLElement {
  const keys = element("kbd", {}, navigator.userAgent.includes("Mac") ? "⌘ Enter" : "Ctrl Enter");
  return emptyState(title, "Press Run or ", keys, ` ${promise}`);
}
