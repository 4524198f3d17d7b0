// Tokenizers for the languages and listings that are not the stack VM's. They are bundled apart from
// the page, which fetches them when one is first needed. So these files may import only types from
// the rest of the page and from CodeMirror's core, or the browser would get a second copy of those.
export { c, cpp } from "@codemirror/legacy-modes/mode/clike";
export { python } from "@codemirror/legacy-modes/mode/python";
export { pythonListing } from "./modes/python-listing";
export { riscv, riscvListing } from "./modes/riscv";
