// What the program printed, as it arrives. Only the lines in sight are in the document.
import { standardKeymap } from "@codemirror/commands";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { RunResult } from "../api/types";
import { codeView, readOnly } from "../editor/common";
import { button, download, element, figures, fill, oncePerFrame } from "../support/dom";
import { formatBytes, formatCount, formatMicroseconds } from "../support/format";
import { errorList, type GoTo, warningList } from "./errors";
import { beforeAnyRun } from "./panel";

const stderrMark = Decoration.mark({ class: "stderr" });
const addStderr = StateEffect.define<[from: number, to: number][]>();

const stderrRanges = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(ranges, { effects }) {
    const added = effects.flatMap((effect) => (effect.is(addStderr) ? effect.value : []));
    return ranges.update({ add: added.map(([from, to]) => stderrMark.range(from, to)) });
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Keeps the end of the output in sight, unless the reader has scrolled up from it. */
const followEnd = ViewPlugin.define(
  (view) => ({
    isFollowing: true,
    lastTop: 0,
    update({ geometryChanged }: ViewUpdate) {
      if (!geometryChanged || !this.isFollowing) return;
      const scroller = view.scrollDOM;
      view.requestMeasure({
        read: () => scroller.scrollHeight,
        write: (end) => (scroller.scrollTop = end),
      });
    },
  }),
  {
    eventObservers: {
      scroll(_event, { scrollDOM: { scrollTop, scrollHeight, clientHeight } }) {
        if (scrollHeight - scrollTop - clientHeight < 20) this.isFollowing = true;
        else if (scrollTop < this.lastTop) this.isFollowing = false;
        this.lastTop = scrollTop;
      },
    },
  },
);

const extensions = [
  [codeView("Program output"), readOnly, keymap.of(standardKeymap), stderrRanges],
  [EditorState.lineSeparator.of("\n"), EditorView.lineWrapping, followEnd],
];

export class OutputPanel {
  readonly title = "Output";
  readonly node = element("div.panel.output");
  private readonly view = new EditorView({ extensions });
  private readonly ending = element("div.ending");
  private readonly drawSoon = oncePerFrame(() => this.draw());
  private waiting = "";
  private waitingStderr: [from: number, to: number][] = [];

  constructor(private readonly goTo: GoTo) {}

  clear(): void {
    fill(this.node, beforeAnyRun("No output yet", "to run the program on the server."));
  }

  begin(): void {
    this.waiting = "";
    this.waitingStderr = [];
    this.view.setState(EditorState.create({ extensions }));
    fill(this.ending);
    fill(this.node, element("div.editor", {}, this.view.dom), this.ending);
  }

  append(stream: "stdout" | "stderr", text: string): void {
    const from = this.view.state.doc.length + this.waiting.length;
    if (stream === "stderr" && text !== "") this.waitingStderr.push([from, from + text.length]);
    this.waiting += text;
    this.drawSoon();
  }

  end(result: RunResult | undefined): void {
    this.draw();
    const isEmpty = this.view.state.doc.length === 0;
    const save = () => download("output.txt", new Blob([this.view.state.sliceDoc()]));
    const ran = result !== undefined && result.status !== "compile_error";
    const summary =
      ran &&
      figures({
        Instructions: formatCount(result.stats.instructions),
        Time: formatMicroseconds(result.stats.run_us),
        "Peak heap": formatBytes(result.stats.peak_heap_bytes),
        "Call depth": formatCount(result.stats.max_call_depth),
        "Exit code": String(result.exit_code),
      });
    fill(
      this.ending,
      result && errorList(result.errors, this.goTo, result.errors_omitted),
      result?.warnings && warningList(result.warnings, this.goTo, result.warnings_omitted),
      (ran || !isEmpty) && element("footer", {}, summary, !isEmpty && button("Save output", save)),
    );
    if (isEmpty)
      fill(
        this.node,
        ran && element("p.quiet.silent", {}, "The program printed nothing."),
        this.ending,
      );
  }

  private draw(): void {
    if (this.waiting === "") return;
    this.view.dispatch({
      changes: { from: this.view.state.doc.length, insert: this.waiting },
      effects: addStderr.of(this.waitingStderr),
    });
    this.waiting = "";
    this.waitingStderr = [];
  }
}
