// Numbers, sizes, times and outcomes as the page writes them, and numbers as people type them.
import type { Tone } from "./dom";

const exact = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const times = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

/** In the reader's own time zone, which it names. */
export const formatTime = (time: string | number) => times.format(new Date(time));

export const formatCount = (count: number) => exact.format(count);
export const formatCompact = (count: number) => compact.format(count);

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function scaled(amount: number, step: number, units: string[]): string {
  const [unit = "", ...larger] = units;
  if (amount < step || larger.length === 0) return `${rounded.format(amount)} ${unit}`;
  return scaled(amount / step, step, larger);
}

export const formatBytes = (bytes: number) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
export const formatMicroseconds = (time: number) => scaled(time, 1000, ["µs", "ms", "s"]);

export function formatShare(part: number, whole: number): string {
  const percent = (100 * part) / Math.max(whole, 1);
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** A whole number as people type it: `1000000`, `1,000,000`, `1_000_000` or `1e6`. */
export function parseCount(text: string): number | undefined {
  const trimmed = text.trim();
  if (!/^(\d+|\d{1,3}([,_\s]\d{3})+|\d+(\.\d+)?e\d+)$/i.test(trimmed)) return undefined;
  const count = Number(trimmed.replace(/[,_\s]/g, ""));
  return Number.isSafeInteger(count) ? count : undefined;
}

/** A status or verdict in words: `wrong_answer` is "Wrong answer". */
export function describeOutcome(name: string): [text: string, tone: Tone] {
  if (name === "ok") return ["Finished", "good"];
  const text = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  if (name === "accepted") return [text, "good"];
  if (name.endsWith("_limit")) return [text, "warning"];
  return [text, name.endsWith("_error") || name === "wrong_answer" ? "bad" : "neutral"];
}
