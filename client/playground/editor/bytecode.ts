// The listing beside the source. Its gutter gives the source line where that changes.
import { standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { CompileResult } from "../api/types";
import { element } from "../support/dom";
import { plural } from "../support/format";
import { assembly } from "./assembly";
import { codeView, Layer, onLineOfInterest, readOnly } from "./common";

interface Row {
  text: string;
  /** In the server's listing. */
  assemblyLine: number;
  sourceLine: number;
}

/** Leaves out the source positions, which the gutter and the highlighting show better. */
function rowsOf({ assembly, source_lines }: CompileResult): Row[] {
  return assembly
    .trimEnd()
    .split("\n")
    .map((text, index) => ({ text, assemblyLine: index + 1, sourceLine: source_lines[index] ?? 0 }))
    .filter(({ text }) => !text.startsWith(".line "))
    .map((row) => ({ ...row, text: row.text.replace(/ @[\d:]+$/, "").trimEnd() }));
}

export class BytecodeView {
  readonly node: HTMLElement;
  private readonly view: EditorView;
  private readonly summary = element("span.quiet");
  private readonly linked = new Layer("line-linked");
  private readonly current = new Layer("line-current");
  private rows: Row[] = [];

  constructor(pointed: (sourceLine: number) => void) {
    this.view = new EditorView({
      extensions: [
        [codeView("Bytecode"), readOnly, assembly, keymap.of(standardKeymap)],
        lineNumbers({ formatNumber: (row) => this.gutterText(row) }),
        [this.linked.extension, this.current.extension],
        onLineOfInterest((row) => pointed(this.rows[row - 1]?.sourceLine ?? 0)),
      ],
    });
    const heading = element("header.pane-heading", {}, element("h2", {}, "Bytecode"), this.summary);
    this.node = element(
      "section.pane.bytecode",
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

  /** While the source does not compile, the last listing stays, dimmed and linked to nothing. */
  show(result: CompileResult | undefined): void {
    const compiles = result?.status === "ok";
    this.node.classList.toggle("outdated", !compiles);
    if (!compiles) {
      this.rows = [];
      this.showLinked(0, false);
      this.summary.textContent = result ? "does not compile" : "not available";
      return;
    }
    this.rows = rowsOf(result);
    this.summary.textContent = plural(
      this.rows.filter((row) => row.sourceLine > 0).length,
      "instruction",
    );
    const insert = this.rows.map((row) => row.text).join("\n");
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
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
