// The menu of languages. It offers those that the server can run.
import { knownInfo } from "../api/info";
import type { Language } from "../api/types";
import { isOffered, languageNames, languages } from "../program/languages";
import { element, fill } from "../support/dom";

export class LanguageChoice {
  readonly node = element("select.languages", { ariaLabel: "Language" });
  private chosen: Language = "lox";
  private allowed: string[] | undefined;

  constructor(changed: () => void) {
    this.node.onchange = () => {
      this.value = this.node.value as Language;
      changed();
    };
  }

  get value(): Language {
    return this.chosen;
  }

  set value(language: Language) {
    this.chosen = language;
    this.draw();
  }

  /** Only these can be chosen from now on, or with no list, any. */
  allow(names: string[] | undefined): void {
    this.allowed = names;
    this.draw();
  }

  /** A link or a draft may be in a language that this server lacks, and that one is listed too. */
  draw(): void {
    const option = (value: Language) =>
      element(
        "option",
        { value, disabled: this.allowed?.includes(value) === false },
        languages[value].title,
        knownInfo() && !isOffered(value) && " (not available)",
      );
    const listed = languageNames.filter((name) => isOffered(name) || name === this.chosen);
    fill(this.node, ...listed.map(option));
    this.node.value = this.chosen;
  }
}
