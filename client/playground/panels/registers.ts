// Draws the RISC-V machine's registers at one step.
import type { Step } from "../api/types";
import { element } from "../support/dom";
import { part, row } from "./values";

/** By the first letters of their names: arguments, temporaries, saved registers, floats and the rest. */
const groups = [/^a\d/, /^t\d/, /^s\d/, /^f/, /^/];

/** Those that differ from the previous step's are marked. */
export function registerPart({ registers = {} }: Step, previous: Step | undefined): HTMLElement {
  const groupOf = (name: string) => groups.findIndex((pattern) => pattern.test(name));
  const items = Object.entries(registers)
    .sort(([left], [right]) => groupOf(left) - groupOf(right))
    .map(([name, value]) => {
      const isChanged = previous !== undefined && previous.registers?.[name] !== value;
      return element("li", {}, row(name, isChanged ? element("mark", {}, value) : value));
    });
  return part("Registers", items);
}
