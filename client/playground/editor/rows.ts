// Turns the server's listing into rows for a narrow pane. It leaves out the source positions, which
// the gutter and the highlighting show better.
import type { CompileResult, Language } from "../api/types";
import { isOnStackVm } from "../program/languages";

export interface Row {
  text: string;
  /** In the server's listing. */
  assemblyLine: number;
  sourceLine: number;
}

/** Gives undefined for a line that is to have no row. */
type Shorten = (text: string) => string | undefined;

const shortenBytecode: Shorten = (text) =>
  text.startsWith(".line ") ? undefined : text.replace(/ @[\d:]+$/, "");

const shortenRiscv: Shorten = (text) => (/^ +# .*:\d+$/.test(text) ? undefined : text.trimStart());

/** An instruction has a line number, a mark if it is jumped to, an offset, a name and an argument. */
const shortenPython: Shorten = (text) => {
  const plain = text.replace(/<code object (\S+) at 0x.*?, line \d+>/, "$1");
  const match = /^[ \d]*?(>>)? +(\d+) ([A-Z_]+) *(.*)$/.exec(plain);
  if (!match) return plain.replace(/^Disassembly of /, "");
  const [, mark = "", offset = "", name = "", argument = ""] = match;
  return `${mark.padEnd(2)}${offset.padStart(4)} ${name.padEnd(14)} ${argument}`;
};

export function rowsOf({ assembly, source_lines }: CompileResult, language: Language): Row[] {
  const shortenOther = language === "python" ? shortenPython : shortenRiscv;
  const shorten = isOnStackVm(language) ? shortenBytecode : shortenOther;
  return assembly
    .trimEnd()
    .split("\n")
    .flatMap((line, index) => {
      const text = shorten(line)?.trimEnd();
      if (text === undefined) return [];
      return { text, assemblyLine: index + 1, sourceLine: source_lines[index] ?? 0 };
    });
}
