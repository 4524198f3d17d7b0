// Moves through a run: forward, back, by lines, and to any step.
import { explain } from "../api/client";
import type { Step } from "../api/types";
import { button, element, fill, notice } from "../support/dom";
import { formatCount, parseCount } from "../support/format";
import { Latest } from "../support/latest";
import type { GoTo } from "./errors";
import { drawMoment } from "./machine";
import { beforeAnyRun, type Run } from "./panel";
import { type Moment, Trace } from "./trace";

/** A loop within one line never reaches another. */
const MOST_STEPS_IN_A_LINE = 1000;

type Move = (trace: Trace, from: Moment | undefined, signal: AbortSignal) => Promise<Moment>;

const toCount =
  (count: number): Move =>
  (trace, _from, signal) =>
    trace.at(count, signal);
const toEnd: Move = (trace, _from, signal) => trace.end(signal);

const forward: Move = (trace, from, signal) =>
  from?.step ? trace.from(from.step.step + 1, signal) : trace.end(signal);

const back: Move = (trace, from, signal) =>
  trace.at(Math.max(0, (from?.step?.step ?? trace.instructions) - 1), signal);

function untilLineChanges(move: Move): Move {
  return async (trace, from, signal) => {
    let moment = await move(trace, from, signal);
    for (let taken = 1; taken < MOST_STEPS_IN_A_LINE; taken++) {
      if (!moment.step || moment.step.step === 0 || moment.step.line !== from?.step?.line) break;
      moment = await move(trace, moment, signal);
    }
    return moment;
  };
}

const moves: [label: string, icon: string, move: Move][] = [
  ["First step", "first", toCount(0)],
  ["Previous line", "line-back", untilLineChanges(back)],
  ["Step back", "back", back],
  ["Step forward", "forward", forward],
  ["Next line", "line-forward", untilLineChanges(forward)],
  ["End of the run", "last", toEnd],
];

export class StepperPanel {
  readonly title = "Step";
  readonly node = element("div.panel.padded");
  private trace: Trace | undefined;
  private moment: Moment | undefined;
  private isVisible = false;
  private readonly journey = new Latest();
  private signal = this.journey.begin();
  private queue = Promise.resolve();

  private readonly number = element("input.count", {
    ariaLabel: "Step number",
    inputMode: "numeric",
    onchange: () => this.onNumberTyped(),
  });
  private readonly total = element("span.quiet");
  private readonly slider = element("input", { type: "range", ariaLabel: "Position in the run" });
  private readonly machine = element("div.stacked");
  private readonly controls: HTMLElement;

  constructor(
    private readonly goTo: GoTo,
    private readonly moved: (step: Step | undefined) => void,
  ) {
    const buttons = moves.map(([label, icon, move]) =>
      Object.assign(
        button(undefined, () => this.enqueue(move), `plain.icon.${icon}`),
        { title: label, ariaLabel: label },
      ),
    );
    this.slider.oninput = () => (this.number.value = formatCount(this.slider.valueAsNumber));
    this.slider.onchange = () => this.jumpTo(this.slider.valueAsNumber);
    this.slider.onkeydown = (event) => this.onSliderKey(event);
    const position = element("div.row", {}, "Step", this.number, this.total);
    this.controls = element(
      "div.stacked",
      {},
      element("div.controls", {}, element("div.joined", {}, ...buttons), position),
      this.slider,
    );
  }

  clear(): void {
    this.journey.abandon();
    this.trace = this.moment = undefined;
    this.moved(undefined);
    fill(
      this.node,
      beforeAnyRun(
        "Nothing to step through yet",
        "and then go to any instruction of the run, forwards or backwards.",
      ),
    );
  }

  show(run: Run): void {
    this.trace = new Trace(run);
    fill(this.machine);
    fill(this.node, this.controls, this.machine);
    this.drawPosition(0);
    if (this.isVisible) this.jumpTo(0);
  }

  setVisible(visible: boolean): void {
    this.isVisible = visible;
    this.moved(visible ? this.moment?.step : undefined);
    if (visible && !this.moment) this.jumpTo(0);
  }

  /** Abandons any moves that are still on their way. */
  jumpTo(count: number): void {
    this.signal = this.journey.begin();
    this.enqueue(toCount(count));
  }

  /** Each press counts, however quickly they come. */
  private enqueue(move: Move): void {
    const { trace, signal } = this;
    if (trace) this.queue = this.queue.then(() => this.make(move, trace, signal));
  }

  private async make(move: Move, trace: Trace, signal: AbortSignal): Promise<void> {
    this.machine.ariaBusy = "true";
    try {
      signal.throwIfAborted();
      const moment = await move(trace, this.moment, signal);
      signal.throwIfAborted();
      this.moment = moment;
      this.drawPosition(moment.step?.step ?? trace.instructions);
      fill(this.machine, ...drawMoment(moment, this.goTo));
      if (this.isVisible) this.moved(moment.step);
    } catch (error) {
      if (!signal.aborted)
        fill(
          this.machine,
          notice(
            "bad",
            explain(error),
            button("Try again", () => this.enqueue(move)),
          ),
        );
    }
    this.machine.ariaBusy = "false";
  }

  private drawPosition(count: number): void {
    const total = this.trace?.instructions ?? 0;
    this.number.value = formatCount(count);
    this.total.textContent = `of ${formatCount(total)}`;
    this.slider.max = String(total);
    this.slider.valueAsNumber = count;
  }

  private onNumberTyped(): void {
    const count = parseCount(this.number.value);
    if (count !== undefined) this.jumpTo(Math.min(count, this.trace?.instructions ?? 0));
    else fill(this.machine, notice("bad", "A step is a whole number, such as 250, 10,000 or 1e6."));
  }

  /** The slider's own step of one would stick inside a surcharge. */
  private onSliderKey(event: KeyboardEvent): void {
    const keys: Record<string, Move> = {
      ArrowLeft: back,
      ArrowDown: back,
      ArrowRight: forward,
      ArrowUp: forward,
    };
    const move = keys[event.key];
    if (!move) return;
    event.preventDefault();
    this.enqueue(event.shiftKey ? untilLineChanges(move) : move);
  }
}
