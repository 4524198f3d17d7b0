// Makes a program's output fit to show. A program may print any characters, and any number of them,
// and a browser takes seconds to lay out a long line of some kinds: tabs, accents, control characters.

/** Control characters but tab and newline, and those that are invisible or reorder their line. */
const unprintable =
  /[^\P{Cc}\t\n]|[\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff\ufff9-\ufffc]/gu;
/** More characters that take no room than any writing needs in a row. */
const pileOfMarks = /[\p{M}\p{Cf}]{16,}/gu;

const CONTROL_PICTURES = 0x2400;
const LONGEST_LINE = 4096;
/** Ends a line that was broken. No printable text holds its second character. */
const CONTINUED = "⋯\u2060\n";

/**
 * Puts a visible character, such as ␀, in the place of each unprintable one. The editor's own way is
 * an element for each, and a screenful of those is too slow.
 */
export function printable(text: string): string {
  return text
    .replace(unprintable, (character) => {
      const code = character.charCodeAt(0);
      return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "•";
    })
    .replace(pileOfMarks, (marks) => "•".repeat(marks.length));
}

const isSecondHalfOfCharacter = (text: string, at: number) =>
  (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** Breaks very long lines, in text that arrives in pieces. */
export class LineBreaker {
  /** The length of the line that the last piece left unfinished. */
  private column = 0;

  add(piece: string): string {
    let broken = "";
    let copied = 0;
    for (let at = 0; at < piece.length; at++) {
      if (piece[at] === "\n") {
        this.column = 0;
      } else if (++this.column > LONGEST_LINE && !isSecondHalfOfCharacter(piece, at)) {
        broken += piece.slice(copied, at) + CONTINUED;
        copied = at;
        this.column = 1;
      }
    }
    return broken + piece.slice(copied);
  }
}

/** Undoes the breaks, for text that is copied. */
export const joinBrokenLines = (text: string) => text.replaceAll(CONTINUED, "");
