// Highlighting for what Python's dis module prints.
import type { StreamParser } from "@codemirror/language";

export const pythonListing: StreamParser<unknown> = {
  name: "dis",
  token(stream) {
    if (stream.sol() && stream.match(/^[^ >].*:$/)) return "variableName.definition";
    if (stream.match(/^[A-Z][A-Z_]+\b/)) return "keyword";
    if (stream.match(/^\(.*/)) return "comment";
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(">>")) return "labelName";
    stream.next();
    return null;
  },
};
