// Highlighting for GNU assembly for RISC-V, and for the server's listings of executables.
import type { StreamParser, StringStream } from "@codemirror/language";

const register =
  /^(zero|ra|[sgtf]p|t[0-6]|f?a[0-7]|(f?s|ft)(1[01]|\d)|[xf](3[01]|[12]?\d))(?![\w.$])/;

interface State {
  hasMnemonic: boolean;
  inComment: boolean;
}

function operand(stream: StringStream): string | null {
  if (stream.match(/^("(\\.|[^"])*"?|'\\?.'?)/)) return "string";
  if (stream.match(register)) return "variableName.standard";
  if (stream.match(/^-?(0x[\da-f]+|0b[01]+|\d+(\.\d+)?)\b/i)) return "number";
  if (stream.match(/^[%@]\w+/)) return "meta";
  if (stream.match(/^[\w.$]+/)) return "labelName";
  stream.next();
  return null;
}

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) state.hasMnemonic = false;
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^(#|\/\/).*/)) return "comment";
  if (stream.eat(";")) {
    state.hasMnemonic = false;
    return null;
  }
  if (state.hasMnemonic) return operand(stream);
  if (stream.match(/^[\w.$]+:/)) return "labelName";
  state.hasMnemonic = true;
  if (!stream.match(/^[\w.]+/)) return operand(stream);
  return stream.current().startsWith(".") ? "meta" : "keyword";
}

export const riscv: StreamParser<State> = {
  name: "riscv",
  startState: () => ({ hasMnemonic: false, inComment: false }),
  token,
  languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", '"'] } },
};

/** A function's name may be any C++ name. An instruction follows its address, and may name its target. */
export const riscvListing: StreamParser<State> = {
  ...riscv,
  token(stream, state) {
    if (stream.sol()) {
      state.hasMnemonic = false;
      if (stream.match(/^ *[\da-f]+: /)) return "comment";
      if (stream.match(/^\S.*:$/)) return "variableName.definition";
    }
    return stream.match(/^<.*/) ? "labelName" : token(stream, state);
  },
};
