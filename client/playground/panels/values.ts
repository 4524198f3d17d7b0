// Lists of values in the Step tab. A value that has members can be opened, to any depth.
import type { TracedValue } from "../api/types";
import { button, type Child, element } from "../support/dom";
import { formatCount } from "../support/format";

/** The most that the server takes in one request. */
const MOST_PATH_BYTES = 32 << 10;

/** Which values are open. They stay so from step to step, and from one run to the next. */
export class OpenValues {
  private readonly open = new Set<string>();

  constructor(private readonly changed: () => void) {}

  get paths(): string[] {
    return [...this.open];
  }

  has(path: string): boolean {
    return this.open.has(path);
  }

  toggle(path: string): void {
    if (!this.open.delete(path)) this.open.add(path);
    for (const oldest of this.open)
      if (this.paths.join(" ").length > MOST_PATH_BYTES) this.open.delete(oldest);
    this.changed();
  }

  clear(): void {
    this.open.clear();
  }
}

export function row(name: Child, value: Child): HTMLElement {
  return element("div.pair", {}, element("span.name", {}, name), element("span.value", {}, value));
}

function valueItem(traced: TracedValue, open: OpenValues): HTMLElement {
  const { name = "", value, path, members, members_omitted } = traced;
  const pair = row(name, value);
  if (path === undefined) return element("li", {}, pair);
  const toggle = button(pair, () => open.toggle(path), "opener");
  toggle.ariaExpanded = String(open.has(path));
  toggle.dataset.path = path;
  const contents = open.has(path) && members ? valueList(members, open) : [];
  return element(
    "li",
    {},
    toggle,
    contents.length > 0 && element("ol", { ariaLabel: `Inside ${name}` }, ...contents),
    open.has(path) && omission(members_omitted),
  );
}

export function valueList(values: TracedValue[], open: OpenValues): HTMLElement[] {
  return values.map((value) => valueItem(value, open));
}

function omission(count = 0): Child {
  return count > 0 && element("p.quiet", {}, `and ${formatCount(count)} more`);
}

/** One titled part of the machine, such as its stack. */
export function part(title: string, items: HTMLElement[], omitted = 0): HTMLElement {
  return element(
    "section.machine-part",
    {},
    element("h3", {}, title),
    element("ol", { ariaLabel: title }, ...items),
    items.length === 0 && element("p.quiet", {}, "None"),
    omission(omitted),
  );
}
