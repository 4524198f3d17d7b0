// Finds any step of a run. The server runs the program again for each window of steps.
import { ask } from "../api/client";
import type { RunResult, Step } from "../api/types";
import { limitedTo } from "../program/program";
import { bytesOfBase64 } from "../program/share";
import type { Run } from "./panel";

const WINDOW_STEPS = 400;
/** How far past its window a run may go. It is cut off there, since the rest would be wasted. */
const OVERRUN = 100_000;

interface TraceWindow {
  /** Every step whose number is at least `from` and below `until` is here. */
  from: number;
  until: number;
  steps: Step[];
  stdout: Uint8Array;
  result: RunResult;
}

/** A place in the run: just before a step, or after the last one. */
export type Moment = { stdout: Uint8Array } & (
  { step: Step; ending?: undefined } | { step?: undefined; ending: RunResult }
);

export class Trace {
  /** The run's length, as far as it is known. */
  instructions: number;
  private window: TraceWindow | undefined;

  constructor(private readonly run: Run) {
    this.instructions = run.instructions;
  }

  /** The step in progress at that count, or the ending if the run is over by then. */
  async at(count: number, signal: AbortSignal): Promise<Moment> {
    if (count >= this.instructions) return this.from(count, signal);
    // A surcharge leaves a gap of any size, so this searches backwards: by growing strides until it
    // meets a step, and then by halves. The answer is at least `low`, and below `high`.
    let low = 0;
    let high = count + 1;
    for (let stride = WINDOW_STEPS / 2; ; stride *= 8) {
      const middle = high - low <= WINDOW_STEPS ? low : Math.floor((low + high) / 2);
      const isAtHand = this.covers(high - 1);
      const window =
        (isAtHand && this.window) ||
        (await this.fetch(Math.max(middle, high - stride), high, signal));
      if (count >= this.instructions) return this.from(count, signal);
      const step = window.steps.findLast((candidate) => candidate.step < high);
      if (step && window.until >= high)
        return { step, stdout: window.stdout.subarray(0, step.stdout_bytes) };
      if (step) low = step.step;
      else if (window.from > low) high = window.from;
      else return this.from(count, signal);
    }
  }

  /** The first step at that count or later, or else the ending. */
  async from(count: number, signal: AbortSignal): Promise<Moment> {
    let window = (this.covers(count) && this.window) || (await this.fetch(count, count, signal));
    for (;;) {
      const step = window.steps.find((candidate) => candidate.step >= count);
      if (step) return { step, stdout: window.stdout.subarray(0, step.stdout_bytes) };
      if (window.until === Infinity) return { ending: window.result, stdout: window.stdout };
      window = await this.fetch(window.until, 2 * window.until, signal);
    }
  }

  end(signal: AbortSignal): Promise<Moment> {
    return this.from(this.run.limit, signal);
  }

  private covers(count: number): boolean {
    return this.window !== undefined && this.window.from <= count && count < this.window.until;
  }

  /** The window that starts at `from`, in a run that goes on at least to `reach`. */
  private async fetch(from: number, reach: number, signal: AbortSignal): Promise<TraceWindow> {
    const limit = reach + OVERRUN;
    const isCut = limit < this.run.limit;
    const program = isCut ? limitedTo(this.run.program, limit) : this.run.program;
    const body = { ...program, trace: { from, steps: WINDOW_STEPS } };
    const result = await ask<RunResult>("v1/run", { body, signal });
    const { steps = [], truncated = false } = result.trace ?? {};
    const hasEnded = !isCut || result.status !== "instruction_limit";
    // A traced clock() is counted rather than real, so this run's length may be a new one.
    this.instructions = hasEnded ? result.stats.instructions : Math.max(this.instructions, limit);
    const stdout = result.stdout_base64
      ? bytesOfBase64(result.stdout_base64)
      : new TextEncoder().encode(result.stdout);
    const until = truncated ? (steps.at(-1)?.step ?? from) + 1 : hasEnded ? Infinity : limit;
    return (this.window = { from, until, steps, stdout, result });
  }
}
