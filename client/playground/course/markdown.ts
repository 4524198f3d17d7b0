// Markdown becomes nodes directly, so no HTML is ever parsed: tags in a statement show as text.
import MarkdownIt, { type Token } from "markdown-it";
import { element } from "../support/dom";

// The parser refuses links that would run a script.
const parser = new MarkdownIt({ html: false });

function link(href: string, ...children: string[]): HTMLElement {
  return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

function leaf(token: Token): Node | string {
  switch (token.type) {
    case "softbreak":
      return "\n";
    case "hardbreak":
      return element("br");
    case "hr":
      return element("hr");
    case "code_inline":
      return element("code", {}, token.content);
    case "fence":
    case "code_block":
      return element("pre", {}, token.content);
    case "image": {
      // The page loads nothing from other hosts, so only an embedded picture is shown.
      const src = token.attrGet("src") ?? "";
      return src.startsWith("data:")
        ? element("img", { src, alt: token.content })
        : link(src, token.content || src);
    }
    default:
      return token.content;
  }
}

/** The tags are the parser's own, never the author's. */
function container(token: Token): HTMLElement {
  if (token.type === "link_open") return link(token.attrGet("href") ?? "");
  const node = document.createElement(token.hidden ? "span" : token.tag);
  if (node instanceof HTMLOListElement) node.start = Number(token.attrGet("start") ?? 1);
  node.style.textAlign = token.attrGet("style")?.replace("text-align:", "") ?? "";
  return node;
}

export function renderMarkdown(text: string): HTMLElement {
  const root = element("div.markdown");
  const tokens = parser.parse(text.replace(/^\uFEFF/, ""), {});
  let parent: HTMLElement = root;
  for (const token of tokens.flatMap((block) =>
    block.type === "inline" ? (block.children ?? []) : [block],
  )) {
    if (token.nesting === 1) parent = parent.appendChild(container(token));
    else if (token.nesting === -1) parent = parent.parentElement ?? root;
    else parent.append(leaf(token));
  }
  return root;
}
