// Draws one moment of a run: the next instruction, the calls and the output so far, or else the end.
// What only the stack VM has comes from machine.ts, and what only RISC-V has from registers.ts.
import type { Step } from "../api/types";
import type { Run } from "../run/record";
import type { Moment } from "../run/trace";
import { badge, type Child, element } from "../support/dom";
import { formatBytes, plural } from "../support/format";
import { errorList, functionName, type GoTo, lineLink } from "./errors";
import { describeInstruction, stackPart, variableParts } from "./machine";
import { printable } from "./printable";
import { registerPart } from "./registers";
import { type OpenValues, part, row } from "./values";

const SHOWN_OUTPUT_BYTES = 4096;

function instructionCard(step: Step, goTo: GoTo): HTMLElement {
  const [place] = step.frames;
  return element(
    "div.card.instruction",
    { role: "status" },
    element(
      "div.row",
      {},
      element("span.quiet", {}, "Next"),
      element("code", {}, step.instruction),
      place && lineLink(place, goTo),
    ),
    describeInstruction(step),
  );
}

function framesPart({ frames, frames_omitted }: Step, goTo: GoTo): HTMLElement {
  const items = frames.map((frame) =>
    element("li", {}, row(functionName(frame.function, frame.class), lineLink(frame, goTo))),
  );
  return part("Frames", items, frames_omitted);
}

function outputPart(stdout: Uint8Array): HTMLElement {
  const earlier = stdout.length - SHOWN_OUTPUT_BYTES;
  const text = new TextDecoder().decode(stdout.subarray(-SHOWN_OUTPUT_BYTES));
  return element(
    "section.machine-part",
    {},
    element("h3", {}, "Output so far"),
    earlier > 0 && element("p.quiet", {}, `After ${formatBytes(earlier)} more:`),
    text === ""
      ? element("p.quiet", {}, "Nothing")
      : element(
          "div.tail",
          { tabIndex: 0, role: "group", ariaLabel: "Output so far" },
          element("pre", {}, printable(text)),
        ),
  );
}

function ending({ outcome, instructions }: Run, goTo: GoTo): Child[] {
  if (!outcome) return [];
  const words = `The run ended after ${plural(instructions, "instruction")}.`;
  return [
    element("div.card.row", { role: "status" }, badge(outcome.label, outcome.tone), words),
    errorList(outcome.errors, goTo),
  ];
}

/** `previous` is the step that was on show before, if any. */
export function drawMoment(
  moment: Moment,
  previous: Step | undefined,
  run: Run,
  open: OpenValues,
  goTo: GoTo,
): Child[] {
  const { step, stdout } = moment;
  if (!step) return [...ending(run, goTo), outputPart(stdout)];
  if (step.registers) {
    const parts = [framesPart(step, goTo), registerPart(step, previous)];
    return [instructionCard(step, goTo), ...parts, outputPart(stdout)];
  }
  const machine = element(
    "div.machine",
    {},
    element("div.stacked", {}, ...variableParts(step, open)),
    element("div.stacked", {}, stackPart(step, open), framesPart(step, goTo)),
  );
  return [instructionCard(step, goTo), machine, outputPart(stdout)];
}
