// Follows edits, so that a line number from a run still leads to the code that it meant.
import { ChangeSet, type EditorState, StateEffect, StateField, type Text } from "@codemirror/state";

/** Makes the present text the one that line numbers refer to. */
export const rememberText = StateEffect.define();

export const editsSinceRemembered = StateField.define<{ text: Text; edits: ChangeSet }>({
  create: ({ doc }) => ({ text: doc, edits: ChangeSet.empty(doc.length) }),
  update(old, { effects, changes, newDoc }) {
    if (effects.some((effect) => effect.is(rememberText)))
      return { text: newDoc, edits: ChangeSet.empty(newDoc.length) };
    return changes.empty ? old : { text: old.text, edits: old.edits.compose(changes) };
  },
});

/** Where a position that `find` gives in the remembered text is now. */
export function followEdits(state: EditorState, find: (text: Text) => number): number {
  const { text, edits } = state.field(editsSinceRemembered);
  return edits.mapPos(find(text), 1);
}
