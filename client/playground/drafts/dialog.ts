// The dialog that lists earlier versions of a draft, and brings one back.
import { button, type Child, element } from "../support/dom";
import { formatTime, plural } from "../support/format";
import type { Version } from "./history";

const SHOWN_CHARACTERS = 20_000;

/** Shows a modal dialog, which is removed when it is closed. */
export function showVersionsDialog(body: HTMLElement): HTMLDialogElement {
  const title = "Earlier versions";
  const close = button("Close", () => dialog.close());
  const dialog = element(
    "dialog.versions",
    { ariaLabel: title, onclose: () => dialog.remove() },
    element("header.pane-heading", {}, element("h2", {}, title), close),
    body,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** One row of the dialog. It shows the start of the source, and unfolds to show the rest. */
export function versionRow(
  { program: { source }, savedAt }: Pick<Version, "program" | "savedAt">,
  title: string | undefined,
  action: Child,
): HTMLElement {
  const lines = source.trim().split("\n");
  const facts = [title, formatTime(savedAt), plural(lines.length, "line")];
  const summary = element(
    "summary",
    {},
    facts.filter(Boolean).join(" · "),
    element("code", {}, lines[0]?.slice(0, 200)),
  );
  const isCut = source.length > SHOWN_CHARACTERS;
  const text = element("pre", { tabIndex: 0 }, source.slice(0, SHOWN_CHARACTERS), isCut && "…");
  return element("li", {}, element("details", {}, summary, text), action);
}
