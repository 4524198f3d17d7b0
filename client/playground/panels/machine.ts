// Draws what is particular to the stack VM at one step: its instruction, variables and operand stack.
import type { Step } from "../api/types";
import { findOpcode } from "../editor/vocabulary";
import { type Child, element } from "../support/dom";
import { type OpenValues, part, valueList } from "./values";

export function describeInstruction(step: Step): Child {
  const opcode = findOpcode(step.instruction.split(" ")[0] ?? "");
  if (!opcode) return undefined;
  return element("p.quiet", {}, opcode.summary, " ", element("code", {}, `( ${opcode.effect} )`));
}

export function variableParts(step: Step, open: OpenValues): Child[] {
  return [
    part("Locals", valueList(step.variables, open), step.variables_omitted),
    step.captured.length > 0 &&
      part("Captured", valueList(step.captured, open), step.captured_omitted),
    part("Globals", valueList(step.globals, open), step.globals_omitted),
  ];
}

export function stackPart(step: Step, open: OpenValues): HTMLElement {
  const topFirst = step.operands
    .toReversed()
    .map((operand, depth) => ({ ...operand, name: depth === 0 ? "top" : "" }));
  return part("Stack", valueList(topFirst, open), step.stack_omitted);
}
