// Errors and calls, with links to their places in the editor.
import type { Frame, Place, ProgramError } from "../api/types";
import { isInSource } from "../program/languages";
import { button, element } from "../support/dom";
import { plural } from "../support/format";

export type GoTo = (line: number, column?: number) => void;

export const functionName = (name: string, className: string | undefined) =>
  className === undefined ? name : `${className}.${name}`;

/** Only a line of the editor's text is a link. Under `.line`, that is the line of the assembly. */
export function lineLink(place: Place, goTo: GoTo): HTMLElement {
  const { file, line, column, assembly_line } = place;
  if (assembly_line === undefined && !isInSource(place))
    return element("span.quiet", {}, file === undefined ? "library" : `${file}, line ${line}`);
  if (assembly_line === undefined) return button(`line ${line}`, () => goTo(line, column), "link");
  const link = button(`assembly line ${assembly_line}`, () => goTo(assembly_line), "link");
  return element("span", {}, `source line ${line}, `, link);
}

function isSameCall(left: Frame, right: Frame): boolean {
  const keys = ["function", "file", "line", "assembly_line"] as const;
  return keys.every((key) => left[key] === right[key]);
}

/** Repeated calls share a row. Any that the server left out came just before the script's. */
function backtrace({ trace, trace_omitted }: ProgramError, goTo: GoTo): HTMLElement {
  const runs: { frame: Frame; count: number }[] = [];
  for (const frame of trace) {
    const last = runs.at(-1);
    if (last && isSameCall(last.frame, frame)) last.count++;
    else runs.push({ frame, count: 1 });
  }
  const rows = runs.map(({ frame, count }) =>
    element(
      "li",
      {},
      `in ${frame.function}`,
      frame.line > 0 && ", ",
      frame.line > 0 && lineLink(frame, goTo),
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
      error.trace.length > 1 ? backtrace(error, goTo) : error.line > 0 && lineLink(error, goTo),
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
