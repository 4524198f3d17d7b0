// A problem as the student reads it: the rules, the text and the samples.
import { type Child, element, figures } from "../support/dom";
import { formatBytes, formatCount, formatTime, plural } from "../support/format";
import { renderMarkdown } from "./markdown";
import { formatAttempts, formatPercent, formatScore, gradeOf, languageNames } from "./parts";
import { limitsFor, samplesOf } from "./samples";
import type { Problem, Test } from "./types";

const SHOWN_SAMPLES = 5;
const SHOWN_CHARACTERS = 2000;

export function excerpt(title: string, text: string, bytesOmitted = 0): HTMLElement {
  const isCut = bytesOmitted > 0 || text.length > SHOWN_CHARACTERS;
  const shown = element("pre", { tabIndex: 0 }, text.slice(0, SHOWN_CHARACTERS), isCut && "…");
  return element("figure.excerpt", {}, element("figcaption", {}, title), shown);
}

/** One figure, or else each figure with the languages that get it. */
function describeLimit(
  problem: Problem,
  key: "instructions" | "heap_bytes",
  format: (limit: number) => string,
): string {
  const languages = problem.languages ?? [""];
  const byLimit = new Map<number, string[]>();
  for (const language of languages) {
    const limit = limitsFor(problem, language)[key];
    if (limit !== undefined) byLimit.set(limit, [...(byLimit.get(limit) ?? []), language]);
  }
  const parts = [...byLimit].map(([limit, names]) =>
    names.length === languages.length
      ? format(limit)
      : `${format(limit)} in ${languageNames(names)}`,
  );
  return parts.join("; ");
}

function rules(problem: Problem): HTMLElement {
  const { state, opens_at, due_at, grade, languages } = problem;
  const instructions = describeLimit(problem, "instructions", formatCount);
  const heap = describeLimit(problem, "heap_bytes", formatBytes);
  return figures({
    ...(state === "upcoming" && opens_at && { Opens: formatTime(opens_at) }),
    ...(due_at && { Due: formatTime(due_at) }),
    Points: formatScore(problem.max_score),
    "Attempts used": formatAttempts(problem),
    ...(grade && { "Your grade": gradeOf(problem) }),
    ...(languages && { Language: languageNames(languages) }),
    ...(instructions && { Instructions: instructions }),
    ...(heap && { Heap: heap }),
  });
}

function lateRules({ due_at, late, closes_at }: Problem): string {
  if (!due_at) return "";
  if (!late) return "Late work is refused.";
  const losses = [
    late.penalty && formatPercent(late.penalty),
    late.penalty_per_day && `${formatPercent(late.penalty_per_day)} for each day begun`,
  ].filter(Boolean);
  const until = closes_at ? ` until ${formatTime(closes_at)}` : "";
  return `Late work is taken${until}${losses.length > 0 ? `, and loses ${losses.join(" plus ")}` : ""}.`;
}

function extensionRules({ extension }: Problem): string {
  const { original_due_at, extra_attempts = 0 } = extension ?? {};
  const parts = [
    original_due_at && `your deadline was moved from ${formatTime(original_due_at)}`,
    extra_attempts > 0 && `you have ${plural(extra_attempts, "extra attempt")}`,
  ].filter(Boolean);
  return parts.length > 0 ? `You have an extension: ${parts.join(", and ")}.` : "";
}

/** A test's input beside its expected output. */
export function sampleTexts(test: Test): HTMLElement {
  const text = (plain?: string, base64?: string) =>
    plain ?? (base64 ? "(bytes that are not text)" : "");
  return element(
    "div.side-by-side",
    {},
    excerpt("Input", text(test.stdin, test.stdin_base64)),
    excerpt("Expected output", text(test.expected, test.expected_base64)),
  );
}

function sample(test: Test, index: number): HTMLElement {
  const heading = element("h3", {}, `Sample: ${test.name ?? index + 1}`);
  return element("section.stacked", {}, heading, sampleTexts(test));
}

export function drawStatement(problem: Problem): Child[] {
  const samples = samplesOf(problem);
  const more = samples.length - SHOWN_SAMPLES;
  const tests = `${plural(problem.test_count, "test")}, ${formatCount(problem.hidden_test_count)} hidden.`;
  const which =
    problem.grade?.score === undefined ? "" : `, which is attempt ${problem.grade.attempt}`;
  const counting = `Your ${problem.counting ?? "best"} submission counts${which}.`;
  const extension = extensionRules(problem);
  return [
    element(
      "div.card.stacked",
      {},
      rules(problem),
      element("p.quiet", {}, `${tests} ${counting} ${lateRules(problem)}`),
      extension !== "" && element("p", {}, extension),
    ),
    renderMarkdown(problem.statement ?? ""),
    ...samples.slice(0, SHOWN_SAMPLES).map(sample),
    more > 0 && element("p.quiet", {}, `Run samples also tries ${formatCount(more)} more.`),
  ];
}
