// Makes a program's output fit to show. A program may print any characters, and any number of them.

/** Control characters but tab and newline, and those that are invisible or reorder their line. */
const unprintable =
  /[^\P{Cc}\t\n]|[\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufff9-\ufffc]/gu;

const CONTROL_PICTURES = 0x2400;

/**
 * Gives each unprintable character a visible one, such as ␀, so the text's length stays the same.
 * The editor's own way is an element for each, and a screenful of those takes seconds to draw.
 */
export function printable(text: string): string {
  return text.replace(unprintable, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "•";
  });
}
