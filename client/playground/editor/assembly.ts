// Highlighting, completion and hover help for stack assembly.
import { type Completion, type CompletionContext, ifNotIn } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream } from "@codemirror/language";
import { hoverTooltip } from "@codemirror/view";
import { element } from "../support/dom";
import { builtinCompletions, findOpcode, opcodes } from "./vocabulary";

const name = String.raw`[\p{L}\d_.$]+`;
const namePattern = new RegExp(`^${name}`, "u");
/** A line up to the cursor: labels, then perhaps a whole mnemonic, then the word being typed. */
const linePattern = new RegExp(
  String.raw`^\s*(?:${name}:\s*)*(?:(${name})[\s,]+)?(${name})?$`,
  "u",
);

interface State {
  /** The line's mnemonic or directive, once it has been passed. */
  mnemonic: string;
}

const operandStyles: Record<string, string> = {
  LABEL: "labelName",
  BUILTIN: "variableName.standard",
  FUNCTION: "variableName.function",
};

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) state.mnemonic = "";
  if (stream.eatSpace()) return null;
  if (stream.match(/^;.*/)) return "comment";
  if (stream.match(/^("(\\.|[^"])*"?|'(\\.|[^'])*'?)/)) return "string";
  if (state.mnemonic && stream.match(/^[-+]?(0x[\da-f]+|\d*\.?\d+(e[-+]?\d+)?|inf|nan)\b/i))
    return "number";
  if (!stream.match(namePattern)) {
    stream.next();
    return null;
  }
  if (/^\.func/i.test(state.mnemonic)) return "variableName.definition";
  if (state.mnemonic)
    return operandStyles[findOpcode(state.mnemonic)?.operand ?? ""] ?? "variableName";
  if (stream.eat(":")) return "labelName";
  state.mnemonic = stream.current();
  return state.mnemonic.startsWith(".") ? "meta" : "keyword";
}

const language = StreamLanguage.define<State>({
  name: "assembly",
  startState: () => ({ mnemonic: "" }),
  token,
  languageData: { commentTokens: { line: ";" }, closeBrackets: { brackets: ['"'] } },
});

const directives = {
  ".func": "name arity",
  ".function": "name arity",
  ".end": "",
  ".endfunc": "",
  ".capture": "local|upvalue n",
  ".const": "literal",
  ".line": "n",
  ".numbers": "int|float",
};

const lineStarts: Completion[] = [
  ...opcodes.map(({ name, effect, summary }) => ({ label: name, detail: effect, info: summary })),
  ...Object.entries(directives).map(([label, detail]) => ({ label, detail })),
];

/** Where a program defines the names that each kind of operand may take. */
const definitions: Record<string, string> = {
  LABEL: String.raw`^[ \t]*(${name}):`,
  FUNCTION: String.raw`^[ \t]*\.func\w*[ \t]+(${name})`,
  NAME: String.raw`\b(?:STORE|STORE_GLOBAL|SET_FIELD|METHOD)[ \t]+(${name})`,
};

function operandCompletions(mnemonic: string, source: string): Completion[] {
  const kind = findOpcode(mnemonic)?.operand ?? "";
  if (kind === "BUILTIN") return builtinCompletions;
  const pattern = definitions[kind === "METHOD" ? "NAME" : kind];
  if (pattern === undefined) return [];
  const found = [...source.matchAll(new RegExp(pattern, "gimu"))].map((match) => match[1] ?? "");
  return [...new Set(found)].map((label) => ({ label }));
}

function complete({ state, pos, explicit }: CompletionContext) {
  const match = linePattern.exec(state.sliceDoc(state.doc.lineAt(pos).from, pos));
  const [, mnemonic, word = ""] = match ?? [];
  if (!match || (word === "" && !explicit)) return null;
  const options = mnemonic ? operandCompletions(mnemonic, state.doc.toString()) : lineStarts;
  return { from: pos - word.length, options };
}

const explainOpcode = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  if (!word) return null;
  const before = linePattern.exec(state.sliceDoc(state.doc.lineAt(position).from, word.to));
  const opcode = before && !before[1] && findOpcode(state.sliceDoc(word.from, word.to));
  if (!opcode) return null;
  const effect = element("code", {}, `${opcode.name} ( ${opcode.effect} )`);
  const dom = element("div.explanation", {}, effect, opcode.summary);
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
});

export const assembly = [
  language,
  language.data.of({ autocomplete: ifNotIn(["string", "comment"], complete) }),
  explainOpcode,
];
