// What the user sees of a solution's saving: whether it is saved, and its earlier versions.
import { showVersionsDialog, versionRow } from "../drafts/dialog";
import { button, element, emptyState, fill, notice } from "../support/dom";
import { Region } from "./parts";
import type { Solution } from "./solution";

export function showSolutionVersions(solution: Solution): void {
  const region = new Region(element("div.panel.padded"));
  const dialog = showVersionsDialog(region.node);
  void region.load(async () => {
    const rows = (await solution.versions()).map((version) => {
      const restore = () => {
        dialog.close();
        solution.replace(version.program);
      };
      return versionRow(version, undefined, button("Restore", restore));
    });
    return [
      rows.length > 0
        ? element("ul", {}, ...rows)
        : emptyState("No earlier versions", "Text that is replaced or deleted is kept here."),
    ];
  });
}

/** One word that says whether the server has the latest text. */
export function saveStatus(solution: Solution, signal: AbortSignal): HTMLElement {
  const node = element("span.quiet.save-status");
  const draw = () => {
    if (!solution.isUnsent) node.textContent = solution.code.source === "" ? "" : "Draft saved";
    else node.textContent = solution.failure === undefined ? "Saving…" : "Not saved";
  };
  solution.changes.add(draw, signal);
  draw();
  return node;
}

/** Notices of a save that failed, or that displaced a text from another device. */
export function saveWarnings(solution: Solution, signal: AbortSignal): HTMLElement {
  const failure = element("div");
  const displaced = notice(
    "warning",
    "This draft was also changed somewhere else. What was saved there is now under Versions.",
    button("Close", () => {
      solution.hasDisplacedText = false;
      draw();
    }),
  );
  const draw = () => {
    displaced.hidden = !solution.hasDisplacedText;
    const reason = solution.isUnsent && solution.failure;
    const text = reason ? `Your latest changes are only in this browser. ${reason}` : "";
    if (text !== failure.textContent) fill(failure, text !== "" && notice("warning", text));
  };
  solution.changes.add(draw, signal);
  draw();
  return element("div.banners", {}, failure, displaced);
}
