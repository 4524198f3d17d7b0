// Puts the server's messages about limits into the page's words. The API names fields and gives bare
// numbers, where the page has labels.
import { detailsOf } from "../api/info";
import { currentToken } from "../api/session";
import type { Language, Limits, ProgramError } from "../api/types";
import { isOnStackVm } from "../program/languages";
import { formatBytes, formatCount } from "../support/format";

/** The fields under the editor. */
export const limitLabels = {
  instructions: "Instructions",
  heap_bytes: "Heap bytes",
  call_depth: "Call depth",
  output_bytes: "Output bytes",
  time_ms: "CPU milliseconds",
  seed: "Random seed",
};

const labels: Partial<Record<string, string>> = {
  ...limitLabels,
  young_bytes: "Nursery size",
  promote_age: "Promote after",
};

const causes: Partial<Record<string, [limit: keyof Limits, cause: string]>> = {
  instruction_limit: ["instructions", "a loop that never ends"],
  time_limit: ["time_ms", "a loop that never ends"],
  heap_limit: ["heap_bytes", "data that never stops growing"],
  stack_limit: ["call_depth", "a recursion that never ends"],
  output_limit: ["output_bytes", "a loop that never stops printing"],
};

/** Rewords the error of a run that reached a limit. Any other error is returned as it is. */
export function explainLimitError(
  status: string,
  error: ProgramError,
  language: Language,
): ProgramError {
  const [named, cause] = causes[status] ?? [];
  if (named === undefined) return error;
  // On the RISC-V machine, the stack is a part of the program's memory.
  const limit = named === "call_depth" && !isOnStackVm(language) ? "heap_bytes" : named;
  return {
    ...error,
    message: error.message.replace(/\d+/g, (digits) => formatCount(Number(digits))),
    hint: error.hint ?? `Look for ${cause}, or raise ${limitLabels[limit]} under Limits.`,
  };
}

/** Rewords the refusal of a setting or a source that is too large. Others are returned as they are. */
export function explainRefusal(message: string, language: Language): string {
  const [, name = "", complaint = ""] = /^`(?:\w+\.)?(\w+)` (.*)$/.exec(message) ?? [];
  const numbers = (complaint.match(/\d+/g) ?? []).map(Number);
  const most = numbers.at(-1);
  const label = labels[name];
  if (most === undefined) return message;
  if (name === "source")
    return `The program is too long: this server takes at most ${formatBytes(most)} of source.`;
  if (label === undefined) return message;
  const range = numbers.length > 1 ? `from ${numbers[0]} to` : "at most";
  const ceilings: Partial<Record<string, number>> = detailsOf(language)?.limits.ceiling ?? {};
  const signedIn = currentToken() === undefined ? (ceilings[name] ?? 0) : 0;
  const offer = signedIn > most ? ` Sign in under Course for up to ${formatCount(signedIn)}.` : "";
  return `${label} can be ${range} ${formatCount(most)} on this server.${offer}`;
}
