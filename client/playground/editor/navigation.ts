// Editor extensions for getting around the page with a keyboard, and on a small screen.
import { EditorView } from "@codemirror/view";

const ONE_HOUR_MS = 3_600_000;

/**
 * Esc lets the next Tab leave the editor. CodeMirror does this itself, but only for two seconds, and
 * not if Esc had another use, such as clearing the selection that F8 made. Any other key ends it.
 */
export const escapeThenTab = EditorView.domEventObservers({
  keydown({ key }, view) {
    if (key === "Escape") view.setTabFocusMode(ONE_HOUR_MS);
  },
  blur(_event, view) {
    view.setTabFocusMode(-1);
  },
});

/**
 * CodeMirror scrolls the cursor to the window's edge, where a sticky toolbar may cover it. This
 * scrolls on by the page's `scroll-padding-top`, which the style sheet sets to clear the toolbar.
 */
export const stayBelowToolbar = EditorView.scrollHandler.of((view) => {
  requestAnimationFrame(() => {
    const covered = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const top = view.coordsAtPos(view.state.selection.main.head)?.top;
    if (top !== undefined && top < covered) scrollBy(0, top - covered);
  });
  return false;
});
