// The bytecode or machine code beside the source. Its gutter gives the source line where that changes.
import { standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { CompileResult, Language } from "../api/types";
import { isOnStackVm, languages } from "../program/languages";
import { element } from "../support/dom";
import { plural } from "../support/format";
import { codeView, Layer, onLineOfInterest, readOnly } from "./common";
import { type Row, rowsOf } from "./rows";
import { listingSyntax, SyntaxSlot } from "./syntax";

export class ListingView {
  readonly node: HTMLElement;
  private readonly view: EditorView;
  private readonly title = element("h2");
  private readonly syntax = new SyntaxSlot();
  private language: Language | undefined;
  private readonly summary = element("span.quiet");
  private readonly linked = new Layer("line-linked");
  private readonly current = new Layer("line-current");
  private readonly tints = new Layer("line-tinted");
  private rows: Row[] = [];

  constructor(pointed: (sourceLine: number) => void) {
    this.view = new EditorView({
      extensions: [
        [codeView("Listing"), readOnly, this.syntax.extension, keymap.of(standardKeymap)],
        lineNumbers({ formatNumber: (row) => this.gutterText(row) }),
        [this.tints.extension, this.linked.extension, this.current.extension],
        onLineOfInterest((row) => pointed(this.rows[row - 1]?.sourceLine ?? 0)),
      ],
    });
    const heading = element("header.pane-heading", {}, this.title, this.summary);
    this.node = element(
      "section.pane.listing",
      {},
      heading,
      element("div.editor", {}, this.view.dom),
    );
  }

  clear(): void {
    this.rows = [];
    this.summary.textContent = "";
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length } });
  }

  /** The last listing stays until the next comes, unless it is of another language. */
  expect(language: Language): void {
    if (language !== this.language) {
      this.language = language;
      this.clear();
      this.title.textContent = languages[language].listingTitle;
      this.node.classList.toggle("wide", !isOnStackVm(language));
      this.syntax.set(this.view, listingSyntax(language));
    }
    // The stack VM's next listing comes too soon for this to be more than a flicker.
    if (!isOnStackVm(language)) this.dim("compiling…");
  }

  /** While the source does not compile, the last listing stays, dimmed and linked to nothing. */
  show(result: CompileResult | undefined, language: Language): void {
    if (result?.status !== "ok") {
      this.dim(result ? "does not compile" : "not available");
      return;
    }
    this.node.classList.remove("outdated");
    this.rows = rowsOf(result, language);
    this.summary.textContent = plural(
      this.rows.filter((row) => row.sourceLine > 0).length,
      "instruction",
    );
    const insert = this.rows.map((row) => row.text).join("\n");
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
    if (!languages[language].isTinted) return;
    this.tints.tintLines(
      this.view,
      this.rows.map((row) => row.sourceLine),
    );
  }

  /** The source lines that have instructions. */
  get sourceLines(): Set<number> {
    return new Set(this.rows.map((row) => row.sourceLine));
  }

  showLinked(sourceLine: number, reveal: boolean): void {
    const rows = this.rowsWhere((row) => sourceLine > 0 && row.sourceLine === sourceLine);
    this.linked.markLines(this.view, rows, reveal);
  }

  showCurrent(assemblyLine: number): void {
    this.current.markLines(
      this.view,
      this.rowsWhere((row) => row.assemblyLine === assemblyLine),
      true,
    );
  }

  private dim(reason: string): void {
    this.node.classList.add("outdated");
    this.rows = [];
    this.showLinked(0, false);
    this.summary.textContent = reason;
  }

  private rowsWhere(fits: (row: Row) => boolean): number[] {
    return this.rows.flatMap((row, index) => (fits(row) ? [index + 1] : []));
  }

  private gutterText(row: number): string {
    const line = this.rows[row - 1]?.sourceLine ?? 0;
    const isAfterLabel = this.rows[row - 2]?.text.endsWith(":");
    const previous = this.rows[row - (isAfterLabel ? 3 : 2)]?.sourceLine;
    return line === 0 || line === previous ? "" : String(line);
  }
}
