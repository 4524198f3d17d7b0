// Draws the machine at one moment of a run.
import type { Step } from "../api/types";
import { findOpcode } from "../editor/vocabulary";
import { badge, type Child, element } from "../support/dom";
import { describeOutcome, formatBytes, formatCount, plural } from "../support/format";
import { errorList, type GoTo, lineLink } from "./errors";
import type { Moment } from "./trace";

const SHOWN_OUTPUT_BYTES = 4096;

function box(title: string, rows: [name: string, value: Child][], omitted = 0): HTMLElement {
  const items = rows.map(([name, value]) =>
    element("li", {}, element("span.name", {}, name), element("span.value", {}, value)),
  );
  return element(
    "section.machine-part",
    {},
    element("h3", {}, title),
    element("ol", { ariaLabel: title }, ...items),
    rows.length === 0 && element("p.quiet", {}, "Empty"),
    omitted > 0 && element("p.quiet", {}, `and ${formatCount(omitted)} more`),
  );
}

function instruction(step: Step, goTo: GoTo): HTMLElement {
  const opcode = findOpcode(step.instruction.split(" ")[0] ?? "");
  return element(
    "div.card.instruction",
    { role: "status" },
    element(
      "div.row",
      {},
      element("span.quiet", {}, "Next"),
      element("code", {}, step.instruction),
      lineLink(step.line, undefined, goTo),
    ),
    opcode &&
      element("p.quiet", {}, opcode.summary, " ", element("code", {}, `( ${opcode.effect} )`)),
  );
}

function state(step: Step, goTo: GoTo): HTMLElement {
  return element(
    "div.machine",
    {},
    box(
      "Stack",
      step.stack.toReversed().map((value, depth) => [depth === 0 ? "top" : "", value]),
      step.stack_omitted,
    ),
    box(
      "Locals",
      step.locals.map((value, index) => [String(index), value]),
      step.locals_omitted,
    ),
    box(
      "Frames",
      step.frames.map((frame) => [frame.function, lineLink(frame.line, frame.column, goTo)]),
      step.frames_omitted,
    ),
    box(
      "Globals",
      step.globals.map(({ name, value }) => [name, value]),
      step.globals_omitted,
    ),
  );
}

function output(stdout: Uint8Array): HTMLElement {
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
          element("pre", {}, text),
        ),
  );
}

export function drawMoment({ step, ending, stdout }: Moment, goTo: GoTo): Child[] {
  if (step) return [instruction(step, goTo), state(step, goTo), output(stdout)];
  const words = `The run ended after ${plural(ending.stats.instructions, "instruction")}.`;
  return [
    element("div.card.row", { role: "status" }, badge(...describeOutcome(ending.status)), words),
    errorList(ending.errors, goTo),
    output(stdout),
  ];
}
