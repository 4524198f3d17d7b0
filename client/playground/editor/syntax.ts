// Gives a code view the highlighting, indentation and completion of a language or of its listing.
import { indentUnit, StreamLanguage, type StreamParser } from "@codemirror/language";
import { Compartment, type Extension } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { Language } from "../api/types";
import { Latest } from "../support/latest";
import { assembly } from "./assembly";
import { completeWords } from "./common";
import { lox } from "./lox";

/** The build leaves this import to the browser, which finds the file beside the page's script. */
const fetchModes = () => import("./modes.js");

/** A tokenizer lists its language's own words, to which this adds those of the program. */
function withCompletion(mode: StreamParser<unknown>): Extension {
  const words = (mode.languageData?.autocomplete ?? []) as string[];
  const autocomplete = completeWords([...new Set(words)].map((label) => ({ label })));
  return StreamLanguage.define({ ...mode, languageData: { ...mode.languageData, autocomplete } });
}

export async function sourceSyntax(language: Language): Promise<Extension> {
  if (language === "lox") return [lox, indentUnit.of("  ")];
  const syntax =
    language === "assembly" ? assembly : withCompletion((await fetchModes())[language]);
  return [syntax, indentUnit.of("    ")];
}

export async function listingSyntax(language: Language): Promise<Extension> {
  if (language === "lox" || language === "assembly") return assembly;
  const { pythonListing, riscvListing } = await fetchModes();
  return StreamLanguage.define<unknown>(language === "python" ? pythonListing : riscvListing);
}

/** A view's syntax, which may arrive after its text. Until then, or if it never does, text is plain. */
export class SyntaxSlot {
  private readonly compartment = new Compartment();
  private readonly loading = new Latest();
  readonly extension = this.compartment.of([]);

  set(view: EditorView, syntax: Promise<Extension>): void {
    const signal = this.loading.begin();
    const apply = (extension: Extension) => {
      if (!signal.aborted) view.dispatch({ effects: this.compartment.reconfigure(extension) });
    };
    syntax.then(apply, () => apply([]));
  }
}
