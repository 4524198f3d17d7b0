// The ways to move through a run. A move that may be long leaves the search to the server.
import type { Step } from "../api/types";
import { countFrames, type Moment, type Trace } from "./trace";

/** `from` is the current step, or undefined at the end of the run. */
export type Move = (trace: Trace, from: Step | undefined, signal: AbortSignal) => Promise<Moment>;

/** After this many steps on one line of an executable, the server looks for the line's end. */
const LONG_LINE_STEPS = 200;

const isOfExecutable = (step: Step) => step.registers !== undefined;

/**
 * Whether moving by lines stops between these steps: the line changes, a call begins or ends, or a
 * loop goes round again. Moves in both directions use this one rule, so each undoes the other.
 *
 * In an executable, a loop within one line does not count. It is often a library's, such as a sort
 * that the compiler has inlined there.
 */
function isLineBoundary(before: Step, after: Step): boolean {
  return (
    after.line !== before.line ||
    countFrames(after) !== countFrames(before) ||
    (!isOfExecutable(after) && after.assembly_line <= before.assembly_line)
  );
}

const countAfter = (trace: Trace, step: Step | undefined) =>
  step ? step.step + 1 : trace.run.instructions;

export const toCount =
  (count: number): Move =>
  (trace, _from, signal) =>
    trace.at(count, signal);

/** Stays at the current step, and fetches any values that have been opened since. */
export const stay: Move = (trace, from, signal) =>
  trace.at(from?.step ?? trace.run.instructions, signal);

export const forward: Move = (trace, from, signal) =>
  trace.first({ from: countAfter(trace, from) }, signal);

export const back: Move = (trace, from, signal) =>
  trace.at(Math.max(0, (from?.step ?? trace.run.instructions) - 1), signal);

/** Goes on to the next line boundary, and enters calls unless it is to skip them. */
function toBoundary(skipsCalls: boolean): Move {
  return async (trace, from, signal) => {
    for (let before = from, passed = 0; before; passed++) {
      const max_frames = skipsCalls ? countFrames(before) : undefined;
      const not_line =
        isOfExecutable(before) && passed >= LONG_LINE_STEPS ? before.line : undefined;
      const moment = await trace.first({ from: before.step + 1, max_frames, not_line }, signal);
      if (!moment.step || isLineBoundary(before, moment.step)) return moment;
      before = moment.step;
    }
    return trace.end();
  };
}

export const nextLine = toBoundary(false);
export const stepOver = toBoundary(true);

/** Finds where the run came to this step's line, by halving the counts at which that may have been. */
async function startOfLine(trace: Trace, { step, line }: Step, signal: AbortSignal) {
  // The run is on the line from `high` on, and `low` is 0 or just after a step on another line.
  let low = 0;
  let high = step;
  while (low < high) {
    const from = Math.floor((low + high) / 2);
    const other = (await trace.first({ from, not_line: line }, signal)).step;
    if (other && other.step < step) low = other.step + 1;
    else high = from;
  }
  return trace.first({ from: low }, signal);
}

export const previousLine: Move = async (trace, from, signal) => {
  for (let moment = await back(trace, from, signal), passed = 0; ; passed++) {
    if (moment.step && isOfExecutable(moment.step) && passed >= LONG_LINE_STEPS)
      return startOfLine(trace, moment.step, signal);
    const earlier = await back(trace, moment.step, signal);
    // At the first step, going back stays in place.
    if (!earlier.step || !moment.step || earlier.step.step === moment.step.step) return moment;
    if (isLineBoundary(earlier.step, moment.step)) return moment;
    moment = earlier;
  }
};

export const stepOut: Move = async (trace, from, signal) => {
  if (!from || countFrames(from) === 1) return trace.end();
  return trace.first({ from: from.step + 1, max_frames: countFrames(from) - 1 }, signal);
};

export class LineNotReached extends Error {
  constructor(
    readonly line: number,
    readonly searchedWholeRun: boolean,
  ) {
    super(
      searchedWholeRun
        ? `The run never reaches line ${line}, or that line has no code.`
        : `The run does not reach line ${line} after this step.`,
    );
  }
}

/** Goes to the next time that the line begins, or to the first time. */
export const toLine =
  (line: number, which: "next" | "first"): Move =>
  async (trace, from, signal) => {
    const start = which === "first" ? 0 : countAfter(trace, from);
    const moment = await trace.first({ from: start, line }, signal);
    if (!moment.step) throw new LineNotReached(line, start === 0);
    return moment;
  };
