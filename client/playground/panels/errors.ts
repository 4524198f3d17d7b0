import type { Frame, ProgramError } from "../api/types";
import { button, element } from "../support/dom";
import { plural } from "../support/format";

export type GoTo = (line: number, column?: number) => void;

export function lineLink(line: number, column: number | undefined, goTo: GoTo): HTMLElement {
  return button(`line ${line}`, () => goTo(line, column), "link");
}

function backtrace({ trace, trace_omitted }: ProgramError, goTo: GoTo): HTMLElement {
  const call = (frame: Frame) =>
    element("li", {}, `in ${frame.function}, `, lineLink(frame.line, frame.column, goTo));
  const calls = trace.map(call);
  if (trace_omitted)
    calls.splice(-1, 0, element("li", {}, `… ${plural(trace_omitted, "more call")}`));
  return element("ol", {}, ...calls);
}

/** Errors, with links to their places. */
export function errorList(errors: ProgramError[], goTo: GoTo, omitted = 0): HTMLElement | false {
  const items = errors.map((error) =>
    element(
      "li",
      {},
      element("strong", {}, error.message),
      " ",
      error.trace.length > 1
        ? backtrace(error, goTo)
        : error.line > 0 && lineLink(error.line, error.column, goTo),
    ),
  );
  const rest = omitted > 0 && element("li", {}, `… ${plural(omitted, "more error")}`);
  return errors.length > 0 && element("ul.errors", { ariaLabel: "Errors" }, ...items, rest);
}
