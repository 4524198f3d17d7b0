// A gutter that shows what each line cost.
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type EditorView, gutter, GutterMarker } from "@codemirror/view";
import type { LineCost } from "../api/types";
import { isInSource } from "../program/languages";
import { element } from "../support/dom";
import { formatCompact, formatShare, plural } from "../support/format";

class Heat extends GutterMarker {
  constructor(
    private readonly cost: number,
    private readonly highest: number,
    private readonly total: number,
  ) {
    super();
  }

  override toDOM(): Node {
    const title = `${plural(this.cost, "instruction")}, ${formatShare(this.cost, this.total)}`;
    const node = element("div.heat", { title }, formatCompact(this.cost));
    // The square root keeps cheap lines visible beside the most costly one.
    node.style.setProperty("--heat", String(Math.sqrt(this.cost / this.highest)));
    return node;
  }
}

const setHeat = StateEffect.define<RangeSet<GutterMarker>>();

const heatField = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.of([]),
  update(old, { effects, docChanged }) {
    for (const effect of effects) if (effect.is(setHeat)) return effect.value;
    return docChanged ? RangeSet.of([]) : old;
  },
});

export const heatGutter = [
  heatField,
  gutter({ class: "heat-gutter", markers: (view) => view.state.field(heatField) }),
];

export function showHeat(view: EditorView, costs: LineCost[]): void {
  const { doc } = view.state;
  const total = costs.reduce((sum, cost) => sum + cost.instructions, 0);
  const own = costs.filter((cost) => isInSource(cost) && cost.line <= doc.lines);
  const highest = own.reduce((most, cost) => Math.max(most, cost.instructions), 1);
  const markers = own.map(({ line, instructions }) =>
    new Heat(instructions, highest, total).range(doc.line(line).from),
  );
  view.dispatch({ effects: setHeat.of(RangeSet.of<GutterMarker>(markers, true)) });
}
