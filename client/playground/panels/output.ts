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
import { codeView, readOnly } from "../editor/common";
import { isOnStackVm } from "../program/languages";
import type { Outcome, Run, Stream } from "../run/record";
import { button, type Child, download, element, figures, fill, oncePerFrame } from "../support/dom";
import { formatBytes, formatCount, formatMicroseconds } from "../support/format";
import { errorList, type GoTo, warningList } from "./errors";
import { beforeAnyRun, type Panel } from "./panel";
import { joinBrokenLines, LineBreaker, printable } from "./printable";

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
  EditorView.clipboardOutputFilter.of(joinBrokenLines),
];

function summary({ result, instructions, outcome, program }: Run): Child {
  if (!result) {
    const title = outcome ? "Instructions" : "Instructions so far";
    return instructions > 0 && figures({ [title]: formatCount(instructions) });
  }
  const peak = formatBytes(result.stats.peak_heap_bytes);
  return (
    result.status !== "compile_error" &&
    figures({
      Instructions: formatCount(instructions),
      Time: formatMicroseconds(result.stats.run_us),
      ...(isOnStackVm(program.language)
        ? { "Peak heap": peak, "Call depth": formatCount(result.stats.max_call_depth) }
        : { "Peak memory": peak }),
      "Exit code": String(result.exit_code),
    })
  );
}

export class OutputPanel implements Panel {
  readonly title = "Output";
  readonly node = element("div.panel.output");
  private readonly view = new EditorView({ extensions });
  private readonly ending = element("div.ending");
  private readonly drawSoon = oncePerFrame(() => this.draw());
  private run: Run | undefined;
  private lines = new LineBreaker();
  private waiting = "";
  private waitingStderr: [from: number, to: number][] = [];

  constructor(private readonly goTo: GoTo) {}

  show(run: Run | undefined): void {
    this.run = run;
    if (run?.outcome) {
      this.draw();
      this.drawEnding(run, run.outcome);
      return;
    }
    this.lines = new LineBreaker();
    this.waiting = "";
    this.waitingStderr = [];
    this.view.setState(EditorState.create({ extensions }));
    fill(this.ending);
    if (run) fill(this.node, element("div.editor", {}, this.view.dom), this.ending);
    else fill(this.node, beforeAnyRun("No output yet", "to run the program on the server."));
  }

  append(stream: Stream, text: string): void {
    const from = this.view.state.doc.length + this.waiting.length;
    const shown = this.lines.add(printable(text));
    if (stream === "stderr" && shown !== "") this.waitingStderr.push([from, from + shown.length]);
    this.waiting += shown;
    this.drawSoon();
  }

  /** Call it when the run's count has grown. */
  update(): void {
    this.drawSoon();
  }

  private drawEnding(run: Run, { errors }: Outcome): void {
    const save = () => download("output.txt", new Blob([run.output]));
    const saveButton = run.output !== "" && button("Save output", save);
    const totals = summary(run);
    fill(
      this.ending,
      errorList(errors, this.goTo, run.result?.errors_omitted),
      warningList(run.result?.warnings ?? [], this.goTo, run.result?.warnings_omitted),
      (totals || saveButton) && element("footer", {}, totals, saveButton),
    );
    if (run.output !== "") return;
    const silence = totals && element("p.quiet.silent", {}, "The program printed nothing.");
    fill(this.node, silence, this.ending);
  }

  private draw(): void {
    const totals = this.run && !this.run.outcome && summary(this.run);
    if (totals) fill(this.ending, element("footer", {}, totals));
    if (this.waiting === "") return;
    this.view.dispatch({
      changes: { from: this.view.state.doc.length, insert: this.waiting },
      effects: addStderr.of(this.waitingStderr),
    });
    this.waiting = "";
    this.waitingStderr = [];
  }
}
