// What the editor, the listing and the output view share.
import {
  completeAnyWord,
  type Completion,
  completeFromList,
  type CompletionSource,
  ifNotIn,
} from "@codemirror/autocomplete";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colors = HighlightStyle.define([
  { tag: tags.keyword, class: "code-keyword" },
  { tag: [tags.number, tags.atom], class: "code-number" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.comment, class: "code-comment" },
  { tag: [tags.meta, tags.typeName, tags.standard(tags.variableName)], class: "code-builtin" },
  { tag: tags.labelName, class: "code-label" },
  {
    tag: [tags.function(tags.variableName), tags.definition(tags.variableName)],
    class: "code-function",
  },
]);

export function codeView(label: string): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? ""),
    EditorView.contentAttributes.of({ "aria-label": label }),
    syntaxHighlighting(colors),
    highlightSpecialChars(),
  ];
}

/** Completes the words that a language defines, and any others that are in the program. */
export function completeWords(predefined: Completion[]): CompletionSource {
  const names = new Set(predefined.map(({ label }) => label));
  return ifNotIn(["string", "comment", "number"], async (context) => {
    const words = (await completeAnyWord(context))?.options ?? [];
    const own = words.filter(({ label }) => !names.has(label) && !/^\d/.test(label));
    return completeFromList([...predefined, ...own])(context);
  });
}

/** Still has a cursor, so the keyboard can move through it, but raises no phone's keyboard. */
export const readOnly: Extension = [
  EditorState.readOnly.of(true),
  EditorView.contentAttributes.of({ inputmode: "none" }),
];

/** How many colours the style sheet has for tinted lines. */
const TINTS = 5;

/** Decorations that are replaced as a whole, and dropped when the text changes. */
export class Layer {
  private readonly replace = StateEffect.define<DecorationSet>();
  readonly extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (old, { effects, docChanged }) => {
      for (const effect of effects) if (effect.is(this.replace)) return effect.value;
      return docChanged ? Decoration.none : old;
    },
    provide: (field) => EditorView.decorations.from(field),
  });

  constructor(private readonly className: string) {}

  /** Gives the layer's class to these lines alone, and perhaps scrolls to the first. */
  markLines(view: EditorView, lines: number[], reveal = false): void {
    const { doc } = view.state;
    const starts = lines
      .filter((line) => line >= 1 && line <= doc.lines)
      .map((line) => doc.line(line).from);
    const mark = Decoration.line({ class: this.className });
    view.dispatch({
      effects: this.replace.of(Decoration.set(starts.map((start) => mark.range(start)))),
    });
    if (reveal && starts[0] !== undefined) scrollTo(view, starts[0]);
  }

  /** Takes a number for each line, in order. Lines of one number get one colour, and 0 gets none. */
  tintLines(view: EditorView, numbers: number[]): void {
    const { doc } = view.state;
    const marks = numbers.slice(0, doc.lines).flatMap((number, index) => {
      const mark = Decoration.line({ class: `${this.className} tint-${number % TINTS}` });
      return number > 0 ? mark.range(doc.line(index + 1).from) : [];
    });
    view.dispatch({ effects: this.replace.of(Decoration.set(marks)) });
  }
}

/** Scrolls the view alone. The editor's own way would move the page too, from under the reader. */
export function scrollTo(view: EditorView, position: number): void {
  view.requestMeasure({
    read: () => view.lineBlockAt(Math.min(position, view.state.doc.length)),
    write: ({ top, height }) => {
      const { scrollTop, clientHeight } = view.scrollDOM;
      if (top < scrollTop || top + 3 * height > scrollTop + clientHeight) {
        view.scrollDOM.scrollTop = top - clientHeight / 3;
      }
    },
  });
}

/** Reports the line that the user moves the cursor to, or points at. */
export function onLineOfInterest(report: (line: number) => void): Extension {
  const cursorLine = ({ doc, selection }: EditorState) => doc.lineAt(selection.main.head).number;
  let last = 0;
  return [
    EditorView.updateListener.of((update) => {
      if (update.selectionSet) report((last = cursorLine(update.state)));
    }),
    EditorView.domEventHandlers({
      mousemove(event, view) {
        const { from } = view.lineBlockAtHeight(event.clientY - view.documentTop);
        const line = view.state.doc.lineAt(from).number;
        if (line !== last) report((last = line));
      },
      mouseleave(_event, view) {
        report((last = view.hasFocus ? cursorLine(view.state) : 0));
      },
    }),
  ];
}
