// The playground view: source, bytecode and results, and what ties them together.
import type { CompileResult, Program } from "./api/types";
import { BytecodeView } from "./editor/bytecode";
import { SourceEditor } from "./editor/source";
import { Results } from "./panels/results";
import { RunSettings } from "./panels/settings";
import { examples } from "./program/examples";
import { packProgram } from "./program/share";
import { Workspace } from "./program/workspace";
import { button, element, fill, isPhone, notice } from "./support/dom";

export class Playground {
  readonly node: HTMLElement;
  readonly workspace = new Workspace({
    load: (program) => this.load(program),
    read: () => this.read(),
  });

  private readonly editor = new SourceEditor({
    edited: () => this.onEdit(),
    compiled: (result) => this.onCompiled(result),
    pointed: (line) => this.link(line, "source"),
  });
  private readonly bytecode = new BytecodeView((line) => this.link(line, "bytecode"));
  private readonly settings = new RunSettings(() => this.onEdit());
  private readonly results: Results = new Results({
    goTo: (line, column) => this.editor.goTo(line, column),
    edited: () => this.onEdit(),
    run: () => void this.run(),
    annotationsChanged: () => this.annotateSoon(),
    defaultsKnown: (info) => this.settings.showDefaults(info.limits.default),
  });
  private readonly sharing = element("div");
  private linkedLine = 0;
  private linesAreLinked = false;

  constructor() {
    const heading = element(
      "header.pane-heading",
      {},
      element("h2", {}, "Source"),
      element("span.quiet.keyboard-hint", {}, "Esc then Tab leaves the editor"),
    );
    const source = element(
      "section.pane.source",
      {},
      heading,
      this.editor.node,
      this.settings.node,
    );
    const panes = element("div.panes", {}, source, this.bytecode.node, this.results.node);
    this.node = element(
      "div.playground",
      {},
      this.toolbar(),
      this.workspace.node,
      this.sharing,
      panes,
    );
    // The first run asks again, and reports a failure.
    this.results.loadDefaults().catch(() => undefined);
  }

  async run(): Promise<void> {
    const fault = this.settings.findFault();
    if (fault !== undefined) {
      this.results.complain(fault);
      return;
    }
    this.results.node.scrollIntoView({ block: "nearest" });
    const [result] = await Promise.all([this.results.run(this.read()), this.editor.settle()]);
    const canPlaceErrors = result?.status === "compile_error" || this.editor.hasOwnLines;
    if (result && canPlaceErrors && this.showsSourceOfRun()) this.editor.showErrors(result.errors);
  }

  stop(): void {
    this.results.stop();
  }

  private toolbar(): HTMLElement {
    const run = button("Run", () => this.run(), "primary.run");
    run.title = "Ctrl+Enter";
    this.results.stopButton.title = "Ctrl+.";
    const bytecode = button("Bytecode", () => showBytecode(this.bytecode.node.hidden));
    const showBytecode = (shown: boolean) => {
      this.bytecode.node.hidden = !shown;
      bytecode.ariaPressed = String(shown);
    };
    showBytecode(!isPhone());
    return element(
      "div.toolbar",
      {},
      element("div.row", {}, run, this.results.stopButton),
      element("div.row.choices", {}, this.editor.languageChoice, this.exampleChoice()),
      element(
        "div.row.extras",
        {},
        bytecode,
        button("Share", () => this.share()),
      ),
    );
  }

  private exampleChoice(): HTMLElement {
    const group = (label: string) => {
      const members = examples.filter(({ program }) => program.language === label.toLowerCase());
      return element(
        "optgroup",
        { label },
        ...members.map(({ name, title }) => element("option", { value: name }, title)),
      );
    };
    const prompt = element("option", { value: "" }, "Examples…");
    const choice = element(
      "select.examples",
      { ariaLabel: "Examples" },
      prompt,
      group("Lox"),
      group("Assembly"),
    );
    choice.onchange = () => {
      const example = examples.find(({ name }) => name === choice.value);
      if (example) this.workspace.openExample(example);
    };
    // The choice stays while it has the focus, so that the arrow keys can go on through the list.
    choice.onblur = () => (choice.value = "");
    return choice;
  }

  private read(): Program {
    const { language, source } = this.editor;
    return { language, source, ...this.settings.read(), gc: this.results.heap.settings };
  }

  private load(program: Program): void {
    this.editor.load(program.language, program.source);
    this.settings.load(program);
    this.results.heap.load(program.gc);
    this.results.clear();
    this.linkedLine = 0;
    fill(this.sharing);
  }

  private onEdit(): void {
    this.workspace.save();
    this.results.compareWith(this.read());
    fill(this.sharing);
    this.annotateSoon();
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

  private async share(): Promise<void> {
    const { href } = new URL(`#${await packProgram(this.read())}`, location.href);
    const link = element("input.share-link", {
      value: href,
      readOnly: true,
      ariaLabel: "Share link",
    });
    let words = "Link copied. It holds the program, its input and its settings.";
    try {
      await navigator.clipboard.writeText(href);
    } catch {
      // There is no clipboard on a plain HTTP page, unless it is on this computer.
      words = "Copy this link. It holds the program, its input and its settings.";
    }
    fill(
      this.sharing,
      notice(
        "good",
        words,
        link,
        button("Close", () => fill(this.sharing)),
      ),
    );
    link.focus();
    link.select();
  }
}
