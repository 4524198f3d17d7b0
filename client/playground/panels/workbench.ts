// Ties the editor, the bytecode pane and the results of a run together: it starts runs, and shows
// their errors, heat and current step in the source.
import type { CompileResult, Info, Program, Step } from "../api/types";
import { BytecodeView } from "../editor/bytecode";
import { placeOf, SourceEditor } from "../editor/source";
import { Results } from "./results";

export interface WorkbenchHost {
  /** The program as it stands, with its input and settings. */
  read(): Program;
  /** The user changed the source, the language or a setting of the collector. */
  edited(): void;
  /** The user asked for a run from within a panel. */
  run(): void;
  defaultsKnown(info: Info): void;
}

export class Workbench {
  readonly editor = new SourceEditor({
    edited: () => this.host.edited(),
    compiled: (result) => this.onCompiled(result),
    pointed: (line) => this.link(line, "source"),
    lineNumberClicked: (line) => {
      if (this.showsSourceOfRun() && this.editor.hasOwnLines) this.results.stepper.runToLine(line);
    },
  });
  readonly bytecode = new BytecodeView((line) => this.link(line, "bytecode"));
  readonly results: Results = new Results({
    goTo: (line, column) => this.editor.goToRemembered(line, column),
    edited: () => this.host.edited(),
    run: () => this.host.run(),
    annotationsChanged: () => this.annotateSoon(),
    defaultsKnown: (info) => this.host.defaultsKnown(info),
  });
  private linkedLine = 0;
  private linesAreLinked = false;
  private markedStep: Step | undefined;

  constructor(private readonly host: WorkbenchHost) {
    // The first run asks again, and reports a failure.
    this.results.loadDefaults().catch(() => undefined);
  }

  /** Shows another program, and forgets the last run. */
  load(program: Program): void {
    this.editor.load(program.language, program.source);
    this.bytecode.clear();
    this.results.heap.load(program.gc);
    this.results.clear();
    this.linkedLine = 0;
  }

  /** Call it after any change to the program, its input or its settings. */
  programChanged(): void {
    this.results.compareWith(this.host.read());
    this.annotateSoon();
  }

  async run(): Promise<void> {
    this.editor.rememberText();
    const [run] = await Promise.all([this.results.start(this.host.read()), this.editor.settle()]);
    if (run !== this.results.run || !run.result || !this.showsSourceOfRun()) return;
    this.editor.showErrors(run.outcome?.errors ?? [], run.result.warnings);
  }

  private onCompiled(result: CompileResult | undefined): void {
    this.bytecode.show(result);
    this.linesAreLinked = result?.status === "ok" && this.editor.hasOwnLines;
    this.link(this.linkedLine, "source");
    this.annotateSoon();
  }

  /** Highlights a source line and its bytecode, scrolling the pane that the user is not in. */
  private link(line: number, origin: "source" | "bytecode"): void {
    this.linkedLine = line;
    const shown = this.linesAreLinked ? line : 0;
    this.editor.showLinked(shown, origin === "bytecode");
    this.bytecode.showLinked(shown, origin === "source");
  }

  private showsSourceOfRun(): boolean {
    const program = this.results.run?.program;
    return program?.source === this.editor.source && program.language === this.editor.language;
  }

  /** Heat is shown only while it is true of the program. The current step follows edits. */
  private annotateSoon(): void {
    queueMicrotask(() => {
      const { costs, step } = this.results.annotations;
      const [place] = step?.frames ?? [];
      this.editor.showHeat(this.results.isOutdated ? [] : costs);
      this.editor.showCurrent(place ? placeOf(place)[0] : 0, step !== this.markedStep);
      this.bytecode.showCurrent(step && this.showsSourceOfRun() ? step.assembly_line : 0);
      this.markedStep = step;
    });
  }
}
