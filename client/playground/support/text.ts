/** One replacement that turns `before` into `after`, leaving out the start and end that they share. */
export function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let end = 0;
  while (end < shorter - from && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from, to: before.length - end, insert: after.slice(from, after.length - end) };
}

const LINES_TRIED = 50;

/**
 * Where a line of `before` is in `after`, counted from 1. It looks for a line with the same text, and
 * tells equal lines apart by their order. A line that was changed is placed from those above it.
 */
export function findLine(before: string, after: string, line: number): number {
  const [oldLines, newLines] = [before.split(/\r\n?|\n/), after.split("\n")];
  const linesWith = (lines: string[], text: string) =>
    lines.flatMap((each, index) => (each.trim() === text ? [index + 1] : []));
  for (let anchor = line; anchor > Math.max(0, line - LINES_TRIED); anchor--) {
    const text = oldLines[anchor - 1]?.trim() ?? "";
    const found = linesWith(newLines, text)[linesWith(oldLines, text).indexOf(anchor)];
    if (text !== "" && found !== undefined) return found + line - anchor;
  }
  return line;
}
