// Which program is open, and where its edits are kept.
//
// The draft lives in local storage. A link or an example is only visited: edits to it last as long
// as the tab, and the draft is untouched until the user says otherwise.
import { explain } from "../api/client";
import type { Program } from "../api/types";
import { button, element, fill, notice } from "../support/dom";
import { Latest } from "../support/latest";
import { recall, store } from "../support/storage";
import { type Example, examples, firstExample } from "./examples";
import { isSameProgram, readProgram } from "./program";
import { isShareFragment, unpackProgram } from "./share";

/** A tab's own copy comes first, so that work in one tab does not displace work in another. */
function readDraft(): Program {
  const saved = recall("sessionStorage", "program.") ?? recall("localStorage", "draft");
  return readProgram(saved) ?? firstExample.program;
}

export const storageWarning = () =>
  notice(
    "warning",
    "This browser will not store the program, so a reload would lose your changes.",
  );

export class Workspace {
  readonly node = element("div");
  /** The fragment of the open program: empty for the draft. */
  fragment: string | undefined;
  private readonly opening = new Latest();
  private readonly warning = element("div");

  constructor(private readonly host: { load(program: Program): void; read(): Program }) {}

  async open(fragment: string): Promise<void> {
    const signal = this.opening.begin();
    if (fragment === this.fragment) return;
    const example = examples.find(({ name }) => fragment === `example=${name}`);
    try {
      const visited = isShareFragment(fragment) ? await unpackProgram(fragment) : example?.program;
      if (signal.aborted) return;
      if (visited) this.visit(fragment, visited, example ? "an example" : "a shared program");
      else this.show("", readDraft());
    } catch (error) {
      const complaint = notice("bad", `${explain(error)} Here is your draft.`);
      if (!signal.aborted) this.show("", readDraft(), complaint);
    }
  }

  /** An example takes the place of a draft that holds none of the user's work. */
  openExample({ name, program }: Example): void {
    const draft = readDraft();
    const isUntouched = [draft, readProgram(recall("localStorage", "draft")) ?? draft].every(
      (copy) => examples.some((example) => isSameProgram(example.program, copy)),
    );
    if (isUntouched) {
      this.makeDraft(program);
    } else {
      store("sessionStorage", `program.example=${name}`, undefined);
      this.fragment = undefined;
      history.pushState(null, "", `#example=${name}`);
      void this.open(`example=${name}`);
    }
  }

  save(): void {
    if (this.fragment === undefined) return;
    const program = this.host.read();
    const isKeptInTab = store("sessionStorage", `program.${this.fragment}`, program);
    const saved =
      this.fragment === "" ? store("localStorage", "draft", program) && isKeptInTab : isKeptInTab;
    fill(this.warning, !saved && storageWarning());
  }

  private visit(fragment: string, program: Program, kind: string): void {
    const banner = notice(
      "neutral",
      `This is ${kind}. Your own draft is kept, and changes here last until you close the tab.`,
      button("Back to my draft", () => (location.hash = "")),
      button("Replace my draft with this", () => this.makeDraft(this.host.read())),
    );
    this.show(
      fragment,
      readProgram(recall("sessionStorage", `program.${fragment}`)) ?? program,
      banner,
    );
  }

  private makeDraft(program: Program): void {
    history.replaceState(null, "", location.pathname + location.search);
    this.show("", program);
    this.save();
  }

  private show(fragment: string, program: Program, banner?: HTMLElement): void {
    this.fragment = fragment;
    fill(this.node, banner, this.warning);
    this.host.load(program);
  }
}
