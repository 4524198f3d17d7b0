// Highlighting and completion for Lox.
import { StreamLanguage, type StringStream } from "@codemirror/language";
import { completeWords } from "./common";
import { builtinCompletions, builtins } from "./vocabulary";

const keywords =
  "and break class continue else for fun if or print return super this var while".split(" ");
const literals = ["false", "nil", "true"];

interface State {
  inString: boolean;
  depth: number;
  previous: string;
}

function wordStyle(word: string, stream: StringStream, previous: string): string {
  if (keywords.includes(word)) return "keyword";
  if (literals.includes(word)) return "atom";
  if (previous === "fun" || previous === "class") return "variableName.definition";
  if (previous !== "." && builtins.has(word)) return "variableName.standard";
  return stream.peek() === "(" ? "variableName.function" : "variableName";
}

function token(stream: StringStream, state: State): string | null {
  // Strings have no escapes, and may span lines.
  if (state.inString || stream.eat('"')) {
    stream.match(/^[^"]*/);
    state.inString = !stream.eat('"');
    return "string";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  let style: string | null = null;
  if (stream.match(/^\d+(\.\d+)?/)) style = "number";
  else if (stream.match(/^\w+/)) style = wordStyle(stream.current(), stream, state.previous);
  else if (stream.eat(/[{[(]/)) state.depth++;
  else if (stream.eat(/[}\])]/)) state.depth = Math.max(0, state.depth - 1);
  else stream.next();
  state.previous = stream.current();
  return style;
}

const language = StreamLanguage.define<State>({
  name: "lox",
  startState: () => ({ inString: false, depth: 0, previous: "" }),
  token,
  indent: (state, after, { unit }) =>
    state.inString ? null : unit * Math.max(0, state.depth - (/^[}\])]/.test(after) ? 1 : 0)),
  languageData: {
    commentTokens: { line: "//" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[}\])]$/,
  },
});

const predefined = [
  ...[...keywords, ...literals].map((label) => ({ label, type: "keyword" })),
  ...builtinCompletions,
];

export const lox = [language, language.data.of({ autocomplete: completeWords(predefined) })];
