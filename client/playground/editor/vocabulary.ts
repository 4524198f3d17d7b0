// Opcodes and builtins come from the VM's tables, and what the builtins do from their manual page.
import tables from "../../../build/playground/vocabulary.json";
import manual from "../../../docs/student/builtins.md";

// Each list ends with a null, since JSON has no trailing comma.
const ownNames = tables.opcodes.filter((opcode) => opcode !== null);

const aliases = ownNames.flatMap((opcode) =>
  tables.aliases
    .filter((alias) => alias !== null)
    .filter((alias) => alias.opcode === opcode.name)
    .map(({ name }) => ({
      ...opcode,
      name,
      summary: `${opcode.summary} The same as ${opcode.name}.`,
    })),
);

const literals = tables.literals
  .filter((literal) => literal !== null)
  .map(({ name, pushes }) => ({
    name,
    operand: "CONSTANT",
    effect: "-- value",
    summary: `Push ${pushes}.`,
  }));

/** Every spelling that the assembler accepts. */
export const opcodes = [...ownNames, ...literals, ...aliases];

/** As the assembler does, ignores letter case, underscores and a leading `OP_`. */
export function findOpcode(word: string) {
  const bare = (name: string) => name.toUpperCase().replace(/^OP_|_/g, "");
  return opcodes.find((opcode) => bare(opcode.name) === bare(word));
}

const manualRows = manual.split("\n").map((row) => row.split("|"));

function describeBuiltin(name: string) {
  const signature = new RegExp(`\`${name}(\\(.*?\\))\``);
  const [, signatures = "", meaning = ""] =
    manualRows.find((row) => signature.test(row[1] ?? "")) ?? [];
  return {
    parameters: signature.exec(signatures)?.[1] ?? "",
    summary: meaning
      .replace(/\[(.*?)\]\(.*?\)/g, "$1")
      .replaceAll("`", "")
      .trim(),
  };
}

export const builtins = new Map(
  tables.builtins.filter((name) => name !== null).map((name) => [name, describeBuiltin(name)]),
);

export const builtinCompletions = [...builtins].map(([label, { parameters, summary }]) => ({
  label,
  type: "function",
  detail: parameters,
  info: summary,
}));
