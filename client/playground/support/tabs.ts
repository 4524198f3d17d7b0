// A row of tabs with one panel each, marked up for screen readers.
import { element } from "./dom";

export interface Tab {
  title: string;
  node: HTMLElement;
  /** Told when the tab comes into view and when it leaves. */
  setVisible?(visible: boolean): void;
}

let tabsMade = 0;

/** Tabs that the arrow keys, Home and End move between. */
export class Tabs {
  readonly node: HTMLElement;
  private readonly buttons: HTMLButtonElement[];
  private current: Tab | undefined;

  constructor(
    label: string,
    private readonly tabs: Tab[],
  ) {
    this.buttons = tabs.map((tab) => {
      tab.node.id = `tab-panel-${++tabsMade}`;
      Object.assign(tab.node, { role: "tabpanel", ariaLabel: tab.title });
      const control = element("button", { role: "tab", onclick: () => this.show(tab) }, tab.title);
      control.setAttribute("aria-controls", tab.node.id);
      return control;
    });
    const list = element("div.tab-list", { role: "tablist", ariaLabel: label }, ...this.buttons);
    list.onkeydown = (event) => this.onKey(event);
    this.node = element("section.tabs", {}, list, ...tabs.map((tab) => tab.node));
    if (tabs[0]) this.show(tabs[0]);
  }

  show(wanted: Tab): void {
    if (wanted === this.current) return;
    this.tabs.forEach((tab, index) => {
      const selected = tab === wanted;
      tab.node.hidden = !selected;
      const state = { ariaSelected: String(selected), tabIndex: selected ? 0 : -1 };
      Object.assign(this.buttons[index] ?? {}, state);
    });
    this.current?.setVisible?.(false);
    this.current = wanted;
    wanted.setVisible?.(true);
  }

  private onKey(event: KeyboardEvent): void {
    const at = this.tabs.findIndex((tab) => tab === this.current);
    const moves: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: (at + 1) % this.tabs.length,
      Home: 0,
      End: -1,
    };
    const target = moves[event.key];
    if (target === undefined) return;
    event.preventDefault();
    this.buttons.at(target)?.focus();
    this.buttons.at(target)?.click();
  }
}
