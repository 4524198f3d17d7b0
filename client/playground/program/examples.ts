// The programs of the Examples menu.
import closures from "../../../examples/closures.lox";
import countdown from "../../../examples/countdown.asm";
import fibonacci from "../../../examples/fibonacci.asm";
import primes from "../../../examples/primes.lox";
import reverseWords from "../../../examples/reverse_words.asm";
import shapes from "../../../examples/shapes.lox";
import vectors from "../../../examples/vectors.asm";
import wordCount from "../../../examples/word_count.lox";
import type { Language, Program } from "../api/types";
import strings from "../examples/strings.lox";
import trees from "../examples/trees.lox";

export interface Example {
  name: string;
  title: string;
  program: Program;
}

/** The files give their input, and the output that tests expect, in comments. */
function example(name: string, title: string, language: Language, text: string): Example {
  const stdin = Array.from(text.matchAll(/(?:\/\/|;) input: (.*\n)/g), (match) => match[1]).join(
    "",
  );
  const source = text
    .replace(/^(\/\/|;) (input|expect[ a-z]*):.*\n/gm, "")
    .replace(/ *(\/\/|;) expect:.*/g, "");
  return {
    name,
    title,
    program: { language, source: `${source.trimEnd()}\n`, stdin, limits: {}, gc: {} },
  };
}

export const firstExample = example("trees", "Young and old trees", "lox", trees);

export const examples = [
  firstExample,
  example("strings", "Two ways to build a string", "lox", strings),
  example("primes", "Sieve of Eratosthenes", "lox", primes),
  example("closures", "Closures", "lox", closures),
  example("shapes", "Classes", "lox", shapes),
  example("word-count", "Counting words of input", "lox", wordCount),
  example("countdown", "Countdown", "assembly", countdown),
  example("fibonacci", "Recursion", "assembly", fibonacci),
  example("reverse-words", "Reversing input on the stack", "assembly", reverseWords),
  example("vectors", "Vectors", "assembly", vectors),
];

export const fragmentOf = ({ name }: Example) => `example=${name}`;

export const exampleAt = (fragment: string) =>
  examples.find((example) => fragmentOf(example) === fragment);
