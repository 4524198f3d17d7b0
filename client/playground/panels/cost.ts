// Cost by function and by line. Profiling is slow, so it is a second run, after the plain one.
import { ask, explain } from "../api/client";
import type { FunctionCost, LineCost, RunResult } from "../api/types";
import { limitedTo } from "../program/program";
import { button, type Column, element, emptyState, fill, notice, table } from "../support/dom";
import { formatCount, formatShare, plural } from "../support/format";
import { Latest } from "../support/latest";
import type { GoTo } from "./errors";
import { beforeAnyRun, type Run } from "./panel";

/** How much of a run is profiled without being asked: a fraction of a second's work. */
const QUICK_INSTRUCTIONS = 25_000_000;
const MOST_FUNCTIONS = 200;
const MOST_LINES = 10;

function costColumns(total: number): Column<{ instructions: number }>[] {
  const share = ({ instructions }: { instructions: number }) => {
    const bar = element("span.share", {}, formatShare(instructions, total));
    bar.style.setProperty("--share", String(instructions / Math.max(total, 1)));
    return bar;
  };
  return [
    { title: "Instructions", numeric: true, cell: (row) => formatCount(row.instructions) },
    { title: "Share", numeric: true, cell: share },
  ];
}

export class CostPanel {
  readonly title = "Cost";
  readonly node = element("div.panel.padded");
  private readonly profiling = new Latest();

  constructor(
    private readonly goTo: GoTo,
    private readonly profiled: (lines: LineCost[]) => void,
  ) {}

  clear(): void {
    this.profiling.abandon();
    this.profiled([]);
    fill(
      this.node,
      beforeAnyRun("No costs yet", "to count the instructions of each function and line."),
    );
  }

  show(run: Run): void {
    void this.profile(run, Math.min(run.instructions, QUICK_INSTRUCTIONS));
  }

  private async profile(run: Run, instructions: number): Promise<void> {
    const signal = this.profiling.begin();
    const isPart = instructions < run.instructions;
    const cancel = instructions > QUICK_INSTRUCTIONS && button("Cancel", () => this.show(run));
    fill(this.node, emptyState("Counting…", cancel));
    try {
      const program = isPart ? limitedTo(run.program, instructions) : run.program;
      const result = await ask<RunResult>("v1/run", {
        body: { ...program, profile: true },
        signal,
      });
      const wasCut =
        result.status === "time_limit" || (isPart && result.status === "instruction_limit");
      this.draw(run, result, wasCut);
    } catch (error) {
      const again = button("Try again", () => this.profile(run, instructions));
      if (!signal.aborted) fill(this.node, notice("bad", explain(error), again));
    }
  }

  private draw(run: Run, result: RunResult, wasCut: boolean): void {
    const { lines = [], functions = [] } = result.profile ?? {};
    const total = result.stats.instructions;
    const canFinish = run.result && result.status !== "time_limit";
    const whole =
      canFinish && button("Count the whole run", () => this.profile(run, run.instructions));
    const omitted = functions.length - MOST_FUNCTIONS;
    this.profiled(lines);
    fill(
      this.node,
      wasCut &&
        notice(
          "warning",
          `These are the costs of the first ${plural(total, "instruction")}.`,
          whole,
        ),
      element("h3", {}, "Functions"),
      this.functionTable(functions.slice(0, MOST_FUNCTIONS), total),
      element(
        "p.quiet",
        {},
        omitted > 0 && `Not shown: ${plural(omitted, "cheaper function")}. `,
        `${plural(total, "instruction")} in all. A function's count leaves out the functions that it calls.`,
      ),
      element("h3", {}, "Costliest lines"),
      this.lineTable(lines, run.program.source.split("\n"), total),
    );
  }

  private functionTable(functions: FunctionCost[], total: number): HTMLElement {
    const columns: Column<FunctionCost>[] = [
      {
        title: "Function",
        cell: (row) => button(row.name, () => this.goTo(row.line), "link.code"),
      },
      { title: "Calls", numeric: true, cell: (row) => formatCount(row.calls) },
      ...costColumns(total),
    ];
    return table("Functions", columns, functions);
  }

  private lineTable(lines: LineCost[], source: string[], total: number): HTMLElement {
    const costliest = lines.toSorted((left, right) => right.instructions - left.instructions);
    const quote = ({ line }: LineCost) => {
      const text = element("code", {}, (source[line - 1] ?? "").trim().slice(0, 100));
      return element(
        "span.quoted-line",
        {},
        button(String(line), () => this.goTo(line), "link.code"),
        text,
      );
    };
    const columns = [{ title: "Line", cell: quote }, ...costColumns(total)];
    return table<LineCost>("Costliest lines", columns, costliest.slice(0, MOST_LINES));
  }
}
