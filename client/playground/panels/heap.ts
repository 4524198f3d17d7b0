// What the collector did, with its two settings.
import type { GcEvent, GcSettings, RunResult } from "../api/types";
import {
  badge,
  button,
  element,
  emptyState,
  field,
  figures,
  fill,
  notice,
  oncePerFrame,
} from "../support/dom";
import { formatBytes, formatCount, formatMicroseconds, plural } from "../support/format";
import { HeapCharts, type Sample } from "./heap-charts";
import { beforeAnyRun } from "./panel";

const nurserySizes = Array.from({ length: 15 }, (_, doublings) => 1024 << doublings);
const promotionAges = [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 100];

/** Offers the usual values, and the chosen one even if it came from a link and is not usual. */
function offer(
  choice: HTMLSelectElement,
  usual: number[],
  chosen: number | undefined,
  describe: (value: number) => string,
): void {
  const values = [...new Set([...usual, ...(chosen === undefined ? [] : [chosen])])].sort(
    (a, b) => a - b,
  );
  fill(
    choice,
    ...values.map((value) => element("option", { value: String(value) }, describe(value))),
  );
  choice.value = String(chosen);
}

function finalSample({ stats, gc }: RunResult, last: GcEvent | undefined): Sample | undefined {
  if (gc.events_omitted) return undefined;
  const old = Math.min(last?.old_bytes_after ?? 0, gc.live_bytes);
  return { instruction: stats.instructions, old, young: gc.live_bytes - old };
}

function summary({ gc, stats }: RunResult): HTMLElement {
  return figures({
    Minor: formatCount(gc.minor_collections),
    Major: formatCount(gc.major_collections),
    Allocated: formatBytes(gc.allocated_bytes),
    Peak: formatBytes(stats.peak_heap_bytes),
    Promoted: formatCount(gc.promoted_objects),
    "Paused for": formatMicroseconds(gc.total_pause_us),
  });
}

export interface HeapListener {
  settingsChanged(): void;
  stepTo(instruction: number): void;
}

export class HeapPanel {
  readonly title = "Heap";
  readonly node: HTMLElement;
  private chosen: Partial<GcSettings> = {};
  private defaults: GcSettings | undefined;
  private events: GcEvent[] = [];
  private result: RunResult | undefined;
  private hasEnded = false;

  private readonly nursery = this.setting("young_bytes");
  private readonly age = this.setting("promote_age");
  private readonly overview = element("div.stacked");
  private readonly charts = new HeapCharts((instruction) => this.selectNearest(instruction));
  private readonly slider = element("input", {
    type: "range",
    min: "1",
    ariaLabel: "Collection",
    oninput: () => this.drawSelected(),
  });
  private readonly selected = element("div.stacked");
  private readonly timeline = element(
    "div.stacked",
    {},
    this.charts.node,
    element("div.card.stacked", {}, this.slider, this.selected),
  );
  private readonly drawSoon = oncePerFrame(() => this.draw());

  constructor(private readonly listener: HeapListener) {
    const controls = element(
      "div.controls",
      {},
      field("Nursery size", this.nursery),
      field("Promote after", this.age),
    );
    this.node = element("div.panel.padded", {}, controls, this.overview, this.timeline);
  }

  get settings(): Partial<GcSettings> {
    return { ...this.chosen };
  }

  load(settings: Partial<GcSettings>, defaults = this.defaults): void {
    this.chosen = { ...settings };
    this.defaults = defaults;
    const { young_bytes, promote_age } = { ...defaults, ...settings };
    offer(this.nursery, nurserySizes, young_bytes, formatBytes);
    offer(this.age, promotionAges, promote_age, (age) => plural(age, "collection"));
  }

  clear(): void {
    this.begin();
    this.timeline.hidden = true;
    fill(
      this.overview,
      beforeAnyRun("No collections yet", "to watch the heap fill and the collector empty it."),
    );
  }

  begin(): void {
    this.events = [];
    this.result = undefined;
    this.hasEnded = false;
    this.slider.value = "1";
  }

  add(event: GcEvent): void {
    this.events.push(event);
    this.drawSoon();
  }

  end(result: RunResult | undefined): void {
    this.result = result;
    this.hasEnded = true;
    this.draw();
  }

  private setting(name: keyof GcSettings): HTMLSelectElement {
    const choice = element("select");
    choice.onchange = () => {
      this.chosen[name] = Number(choice.value);
      this.listener.settingsChanged();
    };
    return choice;
  }

  private draw(): void {
    const { events, result } = this;
    if (events.length === 0 && !this.hasEnded) return;
    const omitted = result?.gc.events_omitted;
    const cut = `The charts show the first ${plural(events.length, "collection")}, and ${formatCount(omitted ?? 0)} more followed.`;
    fill(
      this.overview,
      result ? summary(result) : figures({ "Collections so far": formatCount(events.length) }),
      Boolean(omitted) && notice("warning", cut),
      events.length === 0 &&
        emptyState(
          "The collector never ran",
          "The program did not fill the nursery. Choose a smaller one, or allocate more.",
        ),
    );
    this.timeline.hidden = events.length === 0;
    this.slider.max = String(events.length);
    this.charts.show(events, result && finalSample(result, events.at(-1)));
    this.drawSelected();
  }

  private selectNearest(instruction: number): void {
    const distances = this.events.map((event) => Math.abs(event.instruction - instruction));
    this.slider.valueAsNumber = distances.indexOf(Math.min(...distances)) + 1;
    this.drawSelected();
  }

  private drawSelected(): void {
    const number = this.slider.valueAsNumber;
    const event = this.events[number - 1];
    if (!event) return;
    const change = (before: number, after: number) =>
      `${formatBytes(before)} → ${formatBytes(after)}`;
    const stepTo = button(
      `Go to step ${formatCount(event.instruction)}`,
      () => this.listener.stepTo(event.instruction),
      "link",
    );
    this.charts.mark(event.instruction);
    fill(
      this.selected,
      element(
        "div.row",
        {},
        element(
          "strong",
          {},
          `Collection ${formatCount(number)} of ${formatCount(this.events.length)}`,
        ),
        badge(event.kind, event.kind === "major" ? "warning" : "neutral"),
        this.hasEnded && stepTo,
      ),
      figures({
        Young: change(event.young_bytes_before, event.young_bytes_after),
        Old: change(event.old_bytes_before, event.old_bytes_after),
        Freed: formatCount(event.freed_objects),
        Promoted: formatCount(event.promoted_objects),
        Pause: formatMicroseconds(event.pause_us),
      }),
    );
  }
}
