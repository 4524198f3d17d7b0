// The Heap tab: what the collector did in the recorded run, and its two settings.
import { knownInfo, onInfoKnown } from "../api/info";
import type { GcEvent, GcSettings, Language, RunResult } from "../api/types";
import { canShow, isOnStackVm } from "../program/languages";
import type { Run } from "../run/record";
import {
  badge,
  button,
  type Child,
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
import { beforeAnyRun, doesNotApply, nothingRan, type Panel } from "./panel";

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

function pythonSummary({ gc, stats }: RunResult): Child[] {
  const words =
    "Python frees most objects as soon as nothing refers to them. These figures are of its collector, which finds the objects that refer to each other in cycles. It gives totals only, so there is no timeline.";
  return [
    figures({
      Minor: formatCount(gc.minor_collections),
      Major: formatCount(gc.major_collections),
      "Objects freed": formatCount(gc.freed_objects),
      "Peak memory": formatBytes(stats.peak_heap_bytes),
    }),
    element("p.quiet", {}, words),
  ];
}

const awaitedTotals = ({ outcome }: Run) =>
  emptyState(
    outcome ? "No collections to show" : "Running…",
    "Python gives its totals when a run ends by itself.",
  );

/** The server reports only so many collections. Only its final report says how many followed. */
function omission({ collections, result }: Run): Child {
  const shown = `The charts show the first ${plural(collections.length, "collection")}`;
  const omitted = result?.gc.events_omitted ?? 0;
  if (omitted > 0) return notice("warning", `${shown}, and ${formatCount(omitted)} more followed.`);
  const isFull = !result && collections.length === knownInfo()?.maximums.gc_events;
  return isFull && notice("warning", `${shown}. More may have followed.`);
}

const noCollector =
  "Its programs free their own memory, so there is no garbage collector to watch. Output gives the most memory that a run used.";

function overview(run: Run | undefined, language: Language): Child[] {
  if (!canShow(language, "gc")) return [doesNotApply("Heap", language, noCollector)];
  if (!run) return [beforeAnyRun("No collections yet", "to see what the garbage collector does.")];
  const { result, outcome, collections } = run;
  if (outcome && run.instructions === 0) return [nothingRan(run, "No collections to show")];
  if (!isOnStackVm(language)) return result ? pythonSummary(result) : [awaitedTotals(run)];
  const advice = "The program did not fill the nursery. Choose a smaller one, or allocate more.";
  return [
    result ? summary(result) : figures({ "Collections seen": formatCount(collections.length) }),
    omission(run),
    outcome && collections.length === 0 && emptyState("The collector never ran", advice),
  ];
}

export interface HeapListener {
  settingsChanged(): void;
  stepTo(instruction: number): void;
}

export class HeapPanel implements Panel {
  readonly title = "Heap";
  readonly node: HTMLElement;
  private chosen: Partial<GcSettings> = {};
  private language: Language = "lox";
  private run: Run | undefined;
  private drawnCount = 0;

  private readonly nursery = this.setting("young_bytes");
  private readonly age = this.setting("promote_age");
  private readonly controls = element(
    "div.controls",
    {},
    field("Nursery size", this.nursery),
    field("Promote after", this.age),
  );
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
    this.node = element("div.panel.padded", {}, this.controls, this.overview, this.timeline);
    onInfoKnown(() => this.load(this.chosen));
  }

  get settings(): Partial<GcSettings> {
    return { ...this.chosen };
  }

  load(settings: Partial<GcSettings>): void {
    this.chosen = { ...settings };
    const { young_bytes, promote_age } = { ...knownInfo()?.gc, ...settings };
    offer(this.nursery, nurserySizes, young_bytes, formatBytes);
    offer(this.age, promotionAges, promote_age, (age) => plural(age, "collection"));
  }

  show(run: Run | undefined, language: Language): void {
    this.language = language;
    this.controls.hidden = !isOnStackVm(language);
    if (run !== this.run) this.slider.value = "1";
    this.run = run;
    this.draw();
  }

  /** Call it when the run may have more collections. */
  update(): void {
    if (this.events.length !== this.drawnCount) this.drawSoon();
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
    const { events } = this;
    const result = this.run?.result;
    this.drawnCount = events.length;
    fill(this.overview, ...overview(this.run, this.language));
    this.timeline.hidden = events.length === 0;
    this.slider.max = String(events.length);
    this.charts.show(events, result && finalSample(result, events.at(-1)));
    this.drawSelected();
  }

  private get events(): GcEvent[] {
    return this.run?.collections ?? [];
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
    // The collection's count includes the instruction that was allocating, and a step's does not.
    const allocation = Math.max(event.instruction - 1, 0);
    const stepTo = button("Go to the allocation", () => this.listener.stepTo(allocation), "link");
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
        this.run?.outcome && stepTo,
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
