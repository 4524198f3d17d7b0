import type { Frame, ProgramError } from "../api/types";
import { button, element } from "../support/dom";
import { plural } from "../support/format";

export type GoTo = (line: number, column?: number) => void;

export function lineLink(line: number, column: number | undefined, goTo: GoTo): HTMLElement {
  return button(`line ${line}`, () => goTo(line, column), "link");
}

/** Under `.line`, only the assembly's own line is in the editor. */
function placeLink(place: Frame | ProgramError, goTo: GoTo): HTMLElement {
  const { line, column, assembly_line } = place;
  if (assembly_line === undefined) return lineLink(line, column, goTo);
  const link = button(`assembly line ${assembly_line}`, () => goTo(assembly_line), "link");
  return element("span", {}, `source line ${line}, `, link);
}

/** A recursion's like calls share a row. Calls are left out just before the last, the script's. */
function backtrace({ trace, trace_omitted }: ProgramError, goTo: GoTo): HTMLElement {
  const runs: { frame: Frame; count: number }[] = [];
  for (const frame of trace) {
    const last = runs.at(-1);
    if (last?.frame.function === frame.function && last.frame.line === frame.line) last.count++;
    else runs.push({ frame, count: 1 });
  }
  const rows = runs.map(({ frame, count }) =>
    element(
      "li",
      {},
      `in ${frame.function}, `,
      placeLink(frame, goTo),
      count > 1 && ` (${count} times)`,
    ),
  );
  if (trace_omitted)
    rows.splice(-1, 0, element("li", {}, `… ${plural(trace_omitted, "more call")}`));
  return element("ol", {}, ...rows);
}

function items(errors: ProgramError[], goTo: GoTo, omitted: number, noun: string) {
  const shown = errors.map((error) =>
    element(
      "li",
      {},
      element("strong", {}, error.message),
      " ",
      error.trace.length > 1 ? backtrace(error, goTo) : error.line > 0 && placeLink(error, goTo),
      error.hint !== undefined && element("p.advice", {}, `Hint: ${error.hint}`),
    ),
  );
  return [...shown, omitted > 0 && element("li", {}, `… ${plural(omitted, `more ${noun}`)}`)];
}

/** Errors, with their hints and links to their places. */
export function errorList(errors: ProgramError[], goTo: GoTo, omitted = 0): HTMLElement | false {
  const rows = items(errors, goTo, omitted, "error");
  return errors.length > 0 && element("ul.errors", { ariaLabel: "Errors" }, ...rows);
}

export function warningList(
  warnings: ProgramError[],
  goTo: GoTo,
  omitted = 0,
): HTMLElement | false {
  const rows = items(warnings, goTo, omitted, "warning");
  return warnings.length > 0 && element("ul.errors.warnings", { ariaLabel: "Warnings" }, ...rows);
}
