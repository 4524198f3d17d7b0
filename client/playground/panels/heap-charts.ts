// Three charts over the run's instruction count: heap size, pauses and promotion.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { GcEvent } from "../api/types";
import { element } from "../support/dom";
import { formatBytes, formatCompact, formatMicroseconds } from "../support/format";
import { onThemeChange, themeColor } from "../support/theme";

/** The heap at one moment. */
export interface Sample {
  instruction: number;
  young: number;
  old: number;
  isMajor?: boolean;
}

interface Chart {
  title: string;
  height: number;
  /** Each series' name in the key, and its colour variable. */
  key: Record<string, string>;
  format: (value: number) => string;
  kind: "areas" | "bars";
}

const byKind = { Minor: "minor", Major: "major" };
const charts: Chart[] = [
  {
    title: "Heap size",
    height: 180,
    key: { Young: "young", Old: "old", "Major collection": "major" },
    format: formatBytes,
    kind: "areas",
  },
  { title: "Pauses", height: 80, key: byKind, format: formatMicroseconds, kind: "bars" },
  { title: "Objects promoted", height: 104, key: byKind, format: formatCompact, kind: "bars" },
];

const powersOfTwo = Array.from({ length: 36 }, (_, exponent) => 2 ** exponent);

/** Young bytes are stacked on old ones. Sizes are measured at collections, and joined by lines. */
function sizeData(events: GcEvent[], end: Sample | undefined): uPlot.AlignedData {
  const samples = events.flatMap(({ instruction, ...event }): Sample[] => [
    {
      instruction,
      young: event.young_bytes_before,
      old: event.old_bytes_before,
      isMajor: event.kind === "major",
    },
    { instruction, young: event.young_bytes_after, old: event.old_bytes_after },
  ]);
  const all: Sample[] = [{ instruction: 0, young: 0, old: 0 }, ...samples, ...(end ? [end] : [])];
  return [
    all.map((at) => at.instruction),
    all.map((at) => at.young + at.old),
    all.map((at) => at.old),
    all.map((at) => (at.isMajor ? at.young + at.old : null)),
  ];
}

function barData(events: GcEvent[], measure: "pause_us" | "promoted_objects"): uPlot.AlignedData {
  const series = (kind: string) =>
    events.map((event) => (event.kind === kind ? event[measure] : null));
  return [events.map((event) => event.instruction), series("minor"), series("major")];
}

function seriesOf({ key, kind }: Chart): uPlot.Series[] {
  return Object.values(key).map((name) => {
    const color = themeColor(name);
    const common = { stroke: color, fill: color, points: { show: false } };
    if (kind === "bars")
      return { ...common, width: 0, paths: uPlot.paths.bars?.({ size: [0.7, 6, 2] }) };
    if (name === "major")
      return { ...common, paths: () => null, points: { show: true, size: 7, fill: color } };
    return { ...common, width: 1.25, fill: themeColor(`${name}-area`) };
  });
}

function axesOf(chart: Chart): uPlot.Axis[] {
  const common = {
    stroke: themeColor("quiet"),
    font: "11px system-ui, sans-serif",
    grid: { stroke: themeColor("rule-faint"), width: 1 },
    ticks: { show: false },
  };
  const isLast = chart === charts.at(-1);
  return [
    {
      ...common,
      size: isLast ? 26 : 8,
      space: 70,
      values: (_, at) => (isLast ? at.map(formatCompact) : []),
    },
    {
      ...common,
      size: 62,
      space: 24,
      values: (_, at) => at.map(chart.format),
      ...(chart.kind === "areas" && { incrs: powersOfTwo }),
    },
  ];
}

export class HeapCharts {
  readonly node = element("div.charts");
  private plots: uPlot[] = [];
  private markers: HTMLElement[] = [];
  private events: GcEvent[] = [];
  private end: Sample | undefined;
  private marked = 0;

  constructor(private readonly chosen: (instruction: number) => void) {
    new ResizeObserver(() => this.rebuild()).observe(this.node);
    onThemeChange(() => this.rebuild(true));
  }

  show(events: GcEvent[], end: Sample | undefined): void {
    this.events = events;
    this.end = end;
    const data = [
      sizeData(events, end),
      barData(events, "pause_us"),
      barData(events, "promoted_objects"),
    ];
    this.plots.forEach((plot, index) => plot.setData(data[index] ?? []));
    this.mark(this.marked);
  }

  /** Draws a line down the charts at that instruction. */
  mark(instruction: number): void {
    this.marked = instruction;
    for (const marker of this.markers) marker.style.left = `${(100 * instruction) / this.span}%`;
  }

  private get span(): number {
    return 1.01 * Math.max(1, this.end?.instruction ?? this.events.at(-1)?.instruction ?? 0);
  }

  private rebuild(evenAtSameWidth = false): void {
    const width = this.node.clientWidth;
    if (width === this.plots[0]?.width && !evenAtSameWidth) return;
    for (const plot of this.plots) plot.destroy();
    this.node.replaceChildren();
    this.plots = width === 0 ? [] : charts.map((chart) => this.build(chart, width));
    this.markers = this.plots.map((plot) => plot.over.appendChild(element("div.chart-marker")));
    this.show(this.events, this.end);
  }

  private build(chart: Chart, width: number): uPlot {
    const key = Object.entries(chart.key).map(([name, color]) =>
      element(`span.key.${color}`, {}, name),
    );
    const figure = element(
      "figure",
      {},
      element("figcaption", {}, element("h3", {}, chart.title), ...key),
    );
    const options: uPlot.Options = {
      width,
      height: chart.height,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: () => [0, this.span] },
        y: { range: (_plot, _least, most) => [0, Math.max(most * 1.05, 4)] },
      },
      series: [{}, ...seriesOf(chart)],
      axes: axesOf(chart),
    };
    const plot = new uPlot(options, undefined, this.node.appendChild(figure));
    plot.over.onpointerdown = plot.over.onpointermove = (event) => {
      const offset = event.clientX - plot.over.getBoundingClientRect().left;
      if (event.buttons !== 0) this.chosen(plot.posToVal(offset, "x"));
    };
    return plot;
  }
}
