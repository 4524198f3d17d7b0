// Ties the editor, the bytecode pane and the results of a run together: it starts runs, and shows
// their errors, heat and current step in the source.
import type { CompileResult, Info, Program } from "../api/types";
import { BytecodeView } from "../editor/bytecode";
import { SourceEditor } from "../editor/source";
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
  });
  readonly bytecode = new BytecodeView((line) => this.link(line, "bytecode"));
  readonly results: Results = new Results({
    goTo: (line, column) => this.editor.goTo(line, column),
    edited: () => this.host.edited(),
    run: () => this.host.run(),
    annotationsChanged: () => this.annotateSoon(),
    defaultsKnown: (info) => this.host.defaultsKnown(info),
  });
  private linkedLine = 0;
  private linesAreLinked = false;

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
    const [result] = await Promise.all([this.results.run(this.host.read()), this.editor.settle()]);
    if (result && this.showsSourceOfRun()) this.editor.showErrors(result.errors, result.warnings);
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
    const { program } = this.results;
    return program?.source === this.editor.source && program.language === this.editor.language;
  }

  /** Heat and the current step belong to the text that was run, and to no other. */
  private annotateSoon(): void {
    queueMicrotask(() => {
      const none = { costs: [], step: undefined };
      const { costs, step } = this.showsSourceOfRun() ? this.results.annotations : none;
      this.editor.showHeat(costs);
      this.editor.showCurrent(step?.line ?? 0);
      this.bytecode.showCurrent(step?.assembly_line ?? 0);
    });
  }
}
