// The editor. It compiles as the user types, and shows errors in place.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { ask, explain } from "../api/client";
import type { CompileResult, Language, LineCost, Place, ProgramError } from "../api/types";
import { hasOwnLines } from "../program/program";
import { button, element, fill, isPhone } from "../support/dom";
import { Latest } from "../support/latest";
import { difference } from "../support/text";
import { assembly } from "./assembly";
import { codeView, Layer, onLineOfInterest } from "./common";
import { editsSinceRemembered, followEdits, rememberText } from "./edits";
import { heatGutter, showHeat } from "./heat";
import { lox } from "./lox";
import { escapeThenTab, stayBelowToolbar } from "./navigation";

const TYPING_PAUSE_MS = 250;

const languages: Record<Language, Extension> = {
  lox: [lox, indentUnit.of("  ")],
  assembly: [assembly, indentUnit.of("    ")],
};

// Enter always starts a new line, so that a finished word is never swapped for a suggestion.
const keys = keymap.of([
  { key: "Tab", run: acceptCompletion },
  ...completionKeymap.filter(({ key }) => key !== "Enter"),
  ...closeBracketsKeymap,
  ...defaultKeymap,
  ...historyKeymap,
  ...lintKeymap,
  indentWithTab,
]);

/** Chromium would type over highlighted text with inline styles, which the security policy blocks. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    const { from, to } = state.selection.main;
    if (inputType !== "insertText" || data === null || from === to) return false;
    const insert = () =>
      state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    const handlers = state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
});

/** The server counts columns in characters, and the editor in UTF-16 units. */
function positionOf(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return (
    from +
    Array.from(text)
      .slice(0, Math.max(column - 1, 0))
      .join("").length
  );
}

/** Under `.line`, only the assembly's own line is in the editor. */
export function placeOf({ line, column, assembly_line }: Place): [number, number] {
  return assembly_line === undefined ? [line, column] : [assembly_line, 1];
}

function diagnose(
  state: EditorState,
  error: ProgramError,
  severity: "error" | "warning",
): Diagnostic {
  const from = positionOf(state.doc, ...placeOf(error));
  const to = state.wordAt(from)?.to ?? Math.min(from + 1, state.doc.lineAt(from).to);
  const message = error.hint === undefined ? error.message : `${error.message}\n${error.hint}`;
  return { from, to, message, severity };
}

export interface SourceListener {
  /** The user changed the text or the language. */
  edited(): void;
  /** The result is undefined when the server did not answer. */
  compiled?(result: CompileResult | undefined): void;
  pointed?(line: number): void;
  lineNumberClicked?(line: number): void;
}

export class SourceEditor {
  readonly node: HTMLElement;
  readonly languageChoice = element(
    "select",
    { ariaLabel: "Language", onchange: () => this.onLanguageChosen() },
    element("option", { value: "lox" }, "Lox"),
    element("option", { value: "assembly" }, "Assembly"),
  );
  private readonly view = new EditorView({ extensions: codeView("Source") });
  private readonly problem = element("div.editor-problem", { role: "status" });
  private readonly languageSlot = new Compartment();
  private readonly linked = new Layer("line-linked");
  private readonly current = new Layer("line-current");
  private readonly compilation = new Latest();
  private timer = 0;

  constructor(private readonly listener: SourceListener) {
    this.node = element("div.editor", {}, this.view.dom, this.problem);
  }

  get source(): string {
    return this.view.state.doc.toString();
  }

  get language(): Language {
    return this.languageChoice.value as Language;
  }

  get hasOwnLines(): boolean {
    return hasOwnLines(this);
  }

  load(language: Language, source: string): void {
    this.languageChoice.value = language;
    const extensions = [
      codeView("Source"),
      placeholder("Write your program here"),
      this.languageSlot.of(languages[language]),
      [this.lineNumbers(), editsSinceRemembered],
      [heatGutter, this.linked.extension, this.current.extension],
      [history(), indentOnInput(), bracketMatching(), closeBrackets(), keys, typeOverSelection],
      [escapeThenTab, stayBelowToolbar],
      isPhone() ? EditorView.lineWrapping : [],
      autocompletion({ defaultKeymap: false, icons: false }),
      onLineOfInterest((line) => this.listener.pointed?.(line)),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) this.onEdit();
      }),
    ];
    this.view.setState(EditorState.create({ doc: source, extensions }));
    this.compileAfter(0);
  }

  /** Unlike loading, this can be undone. */
  replace(language: Language, source: string): void {
    this.languageChoice.value = language;
    const changes = difference(this.source, source);
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
    this.onLanguageChosen();
  }

  goTo(line: number, column = 1): void {
    this.select(positionOf(this.view.state.doc, line, column));
  }

  /** Call it when the text is run. The two methods for a run's lines then follow later edits. */
  rememberText(): void {
    this.view.dispatch({ effects: rememberText.of(null) });
  }

  goToRemembered(line: number, column = 1): void {
    this.select(followEdits(this.view.state, (text) => positionOf(text, line, column)));
  }

  showErrors(errors: ProgramError[], warnings: ProgramError[] = []): void {
    const { state } = this.view;
    this.view.dispatch(
      setDiagnostics(state, [
        ...errors.map((error) => diagnose(state, error, "error")),
        ...warnings.map((warning) => diagnose(state, warning, "warning")),
      ]),
    );
    const [first, ...rest] = [...errors, ...warnings];
    this.problem.classList.toggle("warned", errors.length === 0 && first !== undefined);
    if (!first) {
      fill(this.problem);
      return;
    }
    const [line, column] = placeOf(first);
    const more = rest.length > 0 ? ` (and ${rest.length} more)` : "";
    const text = `${line > 0 ? `Line ${line}: ` : ""}${first.message}${more}`;
    fill(
      this.problem,
      button(text, () => this.goTo(line, column), "link"),
      first.hint !== undefined && element("p.advice", {}, `Hint: ${first.hint}`),
    );
  }

  showHeat(costs: LineCost[]): void {
    showHeat(this.view, this.hasOwnLines ? costs : []);
  }

  /** The line that goes with some bytecode, or 0. */
  showLinked(line: number, reveal: boolean): void {
    this.linked.markLines(this.view, [line], reveal);
  }

  /** Marks the line of the remembered text that the stepper is on, or none for 0. */
  showCurrent(line: number, reveal: boolean): void {
    const { state } = this.view;
    const now = state.doc.lineAt(followEdits(state, (text) => positionOf(text, line, 1)));
    this.current.markLines(this.view, line > 0 ? [now.number] : [], reveal);
  }

  /** Compiles now, unless the errors and bytecode on show are up to date. */
  async settle(): Promise<void> {
    if (this.timer !== 0 || this.problem.classList.contains("unchecked")) await this.compile();
  }

  private select(anchor: number): void {
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  private lineNumbers(): Extension {
    const click = ({ state }: EditorView, { from }: { from: number }) => {
      this.listener.lineNumberClicked?.(state.doc.lineAt(from).number);
      return false;
    };
    return lineNumbers({ domEventHandlers: { click } });
  }

  private onLanguageChosen(): void {
    this.view.dispatch({ effects: this.languageSlot.reconfigure(languages[this.language]) });
    this.onEdit();
  }

  private onEdit(): void {
    this.compileAfter(TYPING_PAUSE_MS);
    this.listener.edited();
  }

  private compileAfter(delay: number): void {
    this.compilation.abandon();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.compile(), delay);
  }

  private async compile(): Promise<void> {
    clearTimeout(this.timer);
    const signal = this.compilation.begin();
    const body = { language: this.language, source: this.source };
    let result: CompileResult | undefined;
    try {
      result = await ask<CompileResult>("v1/compile", { body, signal });
      this.showErrors(result.errors, result.warnings);
    } catch (error) {
      if (signal.aborted) return;
      this.showErrors([]);
      fill(this.problem, `Not checked. ${explain(error)}`);
    }
    this.timer = 0;
    this.problem.classList.toggle("unchecked", result === undefined);
    this.listener.compiled?.(result);
  }
}
