// What the tabs that show a run have in common.
import type { Language } from "../api/types";
import { languages } from "../program/languages";
import type { Run } from "../run/record";
import { element, emptyState, notice } from "../support/dom";
import type { Tab } from "../support/tabs";

export interface Panel extends Tab {
  /**
   * Called with no run, again as a run starts, and once more when it has its outcome. The language is
   * the run's, or with no run, the editor's.
   */
  show(run: Run | undefined, language: Language): void;
}

export function doesNotApply(title: string, language: Language, reason: string): HTMLElement {
  return emptyState(`${title} does not apply to ${languages[language].title}`, reason);
}

/** For a tab that runs the program again: what it shows when there is no run to repeat. */
export function placeholderFor(
  run: Run | undefined,
  title: string,
  promise: string,
): HTMLElement | undefined {
  if (!run) return beforeAnyRun(title, promise);
  if (!run.outcome) return emptyState("Running…", "This tab fills in when the run ends.");
  return run.instructions === 0 ? nothingRan(run, title) : undefined;
}

/** For a run that ended with a count of 0. */
export function nothingRan({ result }: Run, title: string): HTMLElement {
  const words = result
    ? "No instruction was executed."
    : "The server reported no part of this run.";
  return emptyState(title, words);
}

export function beforeAnyRun(title: string, promise: string): HTMLElement {
  const keys = element("kbd", {}, navigator.userAgent.includes("Mac") ? "⌘ Enter" : "Ctrl Enter");
  return emptyState(title, "Press Run or ", keys, ` ${promise}`);
}

export function rerunDiffers(): HTMLElement {
  return notice(
    "warning",
    "This tab ran the program again, and that run differed from the one under Output. " +
      "This happens when a program reads clock().",
  );
}
