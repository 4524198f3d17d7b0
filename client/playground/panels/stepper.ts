// The Step tab. It keeps a place in the recorded run, makes the user's moves in turn, and shows where
// they lead.
import { explain } from "../api/client";
import type { Language, Step } from "../api/types";
import { canShow } from "../program/languages";
import { LineNotReached, type Move, stay, toCount, toLine } from "../run/moves";
import type { Run } from "../run/record";
import { type Moment, Trace } from "../run/trace";
import { button, element, fill, notice } from "../support/dom";
import { Latest } from "../support/latest";
import type { GoTo } from "./errors";
import { drawMoment } from "./moment";
import { doesNotApply, type Panel, placeholderFor, rerunDiffers } from "./panel";
import { StepControls } from "./step-controls";
import { OpenValues } from "./values";

const noSteps =
  "The server runs its interpreter, whose steps are not those of your program. Cost shows which lines take the time, and an error shows the calls that led to it.";

export class StepperPanel implements Panel {
  readonly title = "Step";
  readonly node = element("div.panel.padded");
  private trace: Trace | undefined;
  private moment: Moment | undefined;
  private isVisible = false;
  /** Whether any move has been asked for in this run. */
  private hasMoved = false;
  private readonly latestJump = new Latest();
  private signal = this.latestJump.begin();
  private queue = Promise.resolve();

  private readonly open = new OpenValues(() => this.enqueue(stay));
  private readonly message = element("div.stacked.step-message");
  private readonly machine = element("div.stacked");
  private readonly controls = new StepControls({
    move: (move) => this.enqueue(move),
    jumpTo: (count) => this.jumpTo(count),
    complain: (text) => fill(this.message, notice("bad", text)),
  });

  constructor(
    private readonly goTo: GoTo,
    private readonly moved: (step: Step | undefined) => void,
  ) {}

  show(run: Run | undefined, language: Language): void {
    this.signal = this.latestJump.begin();
    this.trace = this.moment = undefined;
    this.hasMoved = false;
    this.moved(undefined);
    const promise = "and then go to any instruction of the run, forwards or backwards.";
    const placeholder = canShow(language, "trace")
      ? placeholderFor(run, "Nothing to step through", promise)
      : doesNotApply(this.title, language, noSteps);
    if (placeholder || !run) {
      fill(this.node, placeholder);
      return;
    }
    this.trace = new Trace(run, () => this.open.paths);
    fill(this.message);
    fill(this.machine);
    fill(this.node, this.controls.node, this.message, this.machine);
    this.controls.show(0, run.instructions);
    if (this.isVisible) this.jumpTo(0);
  }

  setVisible(visible: boolean): void {
    this.isVisible = visible;
    this.moved(visible ? this.moment?.step : undefined);
    if (visible && !this.hasMoved) this.jumpTo(0);
  }

  /** Abandons any moves that are still on their way. */
  jumpTo(count: number): void {
    this.signal = this.latestJump.begin();
    this.enqueue(toCount(count));
  }

  /** Does nothing unless the tab is in view. */
  runToLine(line: number): void {
    if (this.isVisible) this.controls.runToLine(line);
  }

  closeValues(): void {
    this.open.clear();
  }

  focus(): void {
    this.controls.slider.focus();
  }

  /** Each press counts, however quickly they come. */
  private enqueue(move: Move): void {
    const { trace, signal } = this;
    if (!trace) return;
    this.hasMoved = true;
    this.queue = this.queue.then(() => this.make(move, trace, signal));
  }

  private async make(move: Move, trace: Trace, signal: AbortSignal): Promise<void> {
    this.machine.ariaBusy = "true";
    try {
      signal.throwIfAborted();
      const moment = await move(trace, this.moment?.step, signal);
      signal.throwIfAborted();
      this.draw(moment, trace);
    } catch (error) {
      if (!signal.aborted) this.report(error, move, trace);
    }
    this.machine.ariaBusy = "false";
  }

  private draw(moment: Moment, trace: Trace): void {
    const openers = () => [...this.machine.querySelectorAll<HTMLElement>("[data-path]")];
    const focused = openers().find((opener) => opener === document.activeElement)?.dataset.path;
    const previous = this.moment?.step;
    this.moment = moment;
    this.showPosition(trace);
    fill(this.message, trace.differs && rerunDiffers());
    fill(this.machine, ...drawMoment(moment, previous, trace.run, this.open, this.goTo));
    openers()
      .find((opener) => opener.dataset.path === focused)
      ?.focus({ preventScroll: true });
    if (this.isVisible) this.moved(moment.step);
  }

  private showPosition({ run }: Trace): void {
    const count = this.moment ? (this.moment.step?.step ?? run.instructions) : 0;
    this.controls.show(count, run.instructions);
  }

  /** The tab stays where it was, and says why the move was not made. */
  private report(error: unknown, move: Move, trace: Trace): void {
    this.showPosition(trace);
    if (error instanceof LineNotReached) {
      const fromStart = button("Search from the start", () => {
        this.enqueue(toLine(error.line, "first"));
      });
      fill(this.message, notice("neutral", error.message, !error.searchedWholeRun && fromStart));
    } else {
      const again = button("Try again", () => this.enqueue(move));
      fill(this.message, notice("bad", explain(error), again));
    }
  }
}
