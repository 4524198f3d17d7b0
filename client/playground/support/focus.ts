// A browser drops the focus to the body when the focused control is removed, hidden or disabled,
// and a keyboard user then has to find their place again. This module keeps the focus nearby.

const isShown = (node: HTMLElement) => node.isConnected && node.offsetHeight > 0;
const isUsable = (node: HTMLElement) => isShown(node) && !node.matches(":disabled");
const nameOf = (node: HTMLElement) => node.ariaLabel ?? node.textContent;

/** Focuses a part of the page that is no control, so that Tab goes on to its first control. */
function focusContainer(container: HTMLElement): void {
  if (!container.hasAttribute("tabindex")) {
    container.tabIndex = -1;
    container.addEventListener("blur", () => container.removeAttribute("tabindex"), { once: true });
  }
  container.focus({ preventScroll: true });
}

export function keepFocusNearby(): void {
  /** The focused element and then its ancestors, as they were when it took the focus. */
  let path: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  addEventListener("pointerdown", ({ target }) => {
    if (!(target instanceof Node && path[0]?.contains(target))) path = [];
  });

  const rescue = () => {
    const [lost, ...ancestors] = path;
    // This runs after every change to the page, so the tests that need no layout come first.
    if (!lost || (lost.isConnected && !lost.matches(":disabled, [hidden], [hidden] *"))) return;
    if (document.activeElement !== lost && document.activeElement !== document.body) return;
    const container = ancestors.find(isShown);
    if (!container || container === document.body) return;
    const redrawn = [...container.querySelectorAll<HTMLElement>(lost.localName)].find(
      (node) => node.tabIndex >= 0 && nameOf(node) === nameOf(lost) && isUsable(node),
    );
    if (redrawn) redrawn.focus({ preventScroll: true });
    else focusContainer(container);
  };
  new MutationObserver(rescue).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled"],
  });
}
