// What the playground's Versions button shows: every draft that the user has changed, and every
// earlier version, so that none is out of reach.
import { showVersionsDialog, versionRow } from "../drafts/dialog";
import { listDrafts } from "../drafts/draft";
import { forgetVersions, listVersions, type Version } from "../drafts/history";
import { button, element, emptyState } from "../support/dom";
import { exampleAt } from "./examples";
import { isShareFragment } from "./share";

/** Solutions to a course's problems pass through the same store, and are not listed here. */
const isOfPlayground = ({ draft }: Version) =>
  draft === "" || isShareFragment(draft) || exampleAt(draft) !== undefined;

function titleOf({ draft }: Version): string {
  return draft === "" ? "My draft" : (exampleAt(draft)?.title ?? "Shared program");
}

export function showVersions(restore: (version: Version) => unknown): void {
  const section = (heading: string, versions: Version[], label: string) => {
    const row = (version: Version) => {
      const choose = () => {
        dialog.close();
        restore(version);
      };
      return versionRow(version, titleOf(version), button(label, choose));
    };
    const list = element("ul", { ariaLabel: heading }, ...versions.map(row));
    return versions.length > 0 && element("section", {}, element("h3", {}, heading), list);
  };
  const deleteAll = () => {
    if (!confirm("Delete all earlier versions from this browser? This cannot be undone.")) return;
    forgetVersions(isOfPlayground);
    dialog.close();
  };
  const versions = listVersions().filter(isOfPlayground);
  const changed = listDrafts().filter((draft) => isOfPlayground(draft) && !draft.isOriginal);
  const body = element(
    "div.panel.padded",
    {},
    section("Examples and links that you changed", changed, "Open"),
    section("Replaced or edited since", versions, "Restore"),
    versions.length > 0
      ? element("div", {}, button("Delete all earlier versions", deleteAll, "link"))
      : emptyState("No earlier versions", "Text that is replaced or deleted is kept here."),
  );
  const dialog = showVersionsDialog(body);
}
