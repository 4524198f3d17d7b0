// Runs a program, and feeds the four panels that show the run.
import { ask, explain, streamRun } from "../api/client";
import type { Info, LineCost, Program, RunResult, Step } from "../api/types";
import { isSameProgram } from "../program/program";
import { badge, button, element, fill, notice } from "../support/dom";
import { describeOutcome } from "../support/format";
import { Latest } from "../support/latest";
import { Tabs } from "../support/tabs";
import { CostPanel } from "./cost";
import type { GoTo } from "./errors";
import { HeapPanel } from "./heap";
import { OutputPanel } from "./output";
import { StepperPanel } from "./stepper";

/** What a run has to show in the source and the bytecode. */
export interface Annotations {
  costs: LineCost[];
  step: Step | undefined;
}

export interface ResultsListener {
  goTo: GoTo;
  /** The user changed a setting of the collector. */
  edited(): void;
  run(): void;
  annotationsChanged(): void;
  defaultsKnown(info: Info): void;
}

export class Results {
  readonly node: HTMLElement;
  readonly heap: HeapPanel;
  readonly annotations: Annotations = { costs: [], step: undefined };
  readonly stopButton = button("Stop", () => this.stop());
  /** The program whose run is on show. */
  program: Program | undefined;

  private readonly output: OutputPanel;
  private readonly cost: CostPanel;
  private readonly stepper: StepperPanel;
  private readonly tabs: Tabs;
  private readonly status = element("span.run-status", { role: "status" });
  private readonly message = element("div");
  private readonly outdated: HTMLElement;
  private readonly running = new Latest();
  private info: Info | undefined;

  constructor(private readonly listener: ResultsListener) {
    const annotate = (change: Partial<Annotations>) => {
      Object.assign(this.annotations, change);
      listener.annotationsChanged();
    };
    this.output = new OutputPanel(listener.goTo);
    this.cost = new CostPanel(listener.goTo, (costs) => annotate({ costs }));
    this.stepper = new StepperPanel(listener.goTo, (step) => annotate({ step }));
    this.heap = new HeapPanel({
      settingsChanged: () => {
        listener.edited();
        listener.run();
      },
      stepTo: (count) => this.stepTo(count),
    });
    this.tabs = new Tabs("Results", [this.output, this.cost, this.heap, this.stepper]);
    this.outdated = notice(
      "neutral",
      "The program has changed since this run.",
      button("Run again", () => listener.run(), "link"),
    );
    this.node = element(
      "div.pane.results",
      {},
      this.tabs.node,
      this.status,
      this.outdated,
      this.message,
    );
  }

  /** The defaults are the server's to say. It is asked again until it has answered once. */
  async loadDefaults(signal?: AbortSignal): Promise<Info> {
    if (!this.info) {
      this.info = await ask<Info>("v1/info", { signal });
      this.heap.load(this.heap.settings, this.info.gc);
      this.listener.defaultsKnown(this.info);
    }
    return this.info;
  }

  clear(): void {
    this.running.abandon();
    this.program = undefined;
    this.stopButton.disabled = this.outdated.hidden = true;
    for (const panel of [this.output, this.cost, this.heap, this.stepper]) panel.clear();
    fill(this.status);
    fill(this.message);
  }

  compareWith(program: Program): void {
    this.outdated.hidden = !this.program || isSameProgram(this.program, program);
  }

  complain(text: string): void {
    fill(this.message, notice("bad", text));
  }

  /** Gives the result, unless the run was stopped, replaced or never finished. */
  async run(program: Program): Promise<RunResult | undefined> {
    const signal = this.begin(program);
    try {
      await this.loadDefaults(signal);
      const result = await streamRun(
        { ...program, gc: { ...program.gc, events: true } },
        {
          output: (stream, text) => this.output.append(stream, text),
          collected: (event) => this.heap.add(event),
        },
        signal,
      );
      this.end(badge(...describeOutcome(result.status)), result);
      if (result.status !== "compile_error") this.explore(program, result);
      if (result.errors.length > 0 && result.stats.instructions === 0) this.tabs.show(this.output);
      return result;
    } catch (error) {
      if (signal.aborted) return undefined;
      this.end(badge("No result", "bad"), undefined);
      this.heap.clear();
      this.complain(explain(error));
      return undefined;
    }
  }

  stop(): void {
    if (this.stopButton.disabled) return;
    this.running.abandon();
    this.end(badge("Stopped", "neutral"), undefined);
    if (this.program) this.explore(this.program, undefined);
  }

  private begin(program: Program): AbortSignal {
    this.program = program;
    this.outdated.hidden = true;
    this.stopButton.disabled = false;
    fill(this.message);
    fill(this.status, badge("Running…", "neutral"));
    this.output.begin();
    this.heap.begin();
    this.cost.clear();
    this.stepper.clear();
    return this.running.begin();
  }

  private end(outcome: HTMLElement, result: RunResult | undefined): void {
    // Disabling it would leave the keyboard nowhere, so the focus goes back to Run.
    const run = this.stopButton.previousElementSibling;
    if (document.activeElement === this.stopButton && run instanceof HTMLElement) run.focus();
    this.stopButton.disabled = true;
    fill(this.status, outcome);
    this.output.end(result);
    if (result?.status === "compile_error") this.heap.clear();
    else this.heap.end(result);
  }

  private explore(program: Program, result: RunResult | undefined): void {
    const limit = program.limits.instructions ?? this.info?.limits.default.instructions;
    if (limit === undefined) return;
    const run = { program, result, limit, instructions: result?.stats.instructions ?? limit };
    this.cost.show(run);
    this.stepper.show(run);
  }

  private stepTo(count: number): void {
    this.tabs.show(this.stepper);
    this.stepper.jumpTo(count);
    this.stepper.node.querySelector<HTMLElement>("[type=range]")?.focus();
  }
}
