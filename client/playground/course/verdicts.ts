// A judge's result, test by test.
import { errorList, type GoTo } from "../panels/errors";
import { badge, type Child, element, notice, table } from "../support/dom";
import { formatCount, plural } from "../support/format";
import { formatPercent, formatScore, formatTime, outcomeBadge, scoreOf } from "./parts";
import { excerpt } from "./statement";
import type { JudgeResult, Mark, Submission, TestResult } from "./types";

/** What stands at the end of a test's row, and what may be done with the test. */
interface Extras {
  aside?: (test: TestResult) => Child;
  action?: (index: number) => Child;
}

function testRow(test: TestResult, index: number, extras: Extras, open: boolean): HTMLElement {
  const { stats } = test;
  const heading = [
    element("span.test-name", {}, test.name),
    element(
      "span.quiet.test-cost",
      {},
      stats ? plural(stats.instructions, "instruction") : "hidden",
    ),
    outcomeBadge(test.verdict),
    extras.aside?.(test),
  ];
  if (!stats) return element("li", {}, element("div.test", {}, ...heading));
  const details = element(
    "div.stacked",
    {},
    Boolean(test.feedback) && element("pre.feedback", {}, test.feedback),
    test.stdout !== undefined && excerpt("Output", test.stdout, test.stdout_omitted),
    test.stderr ? excerpt("Standard error", test.stderr, test.stderr_omitted) : undefined,
    extras.action?.(index),
  );
  return element(
    "li",
    {},
    element("details", { open }, element("summary.test", {}, ...heading), details),
  );
}

function drawResult(result: JudgeResult, goTo: GoTo, extras: Extras): Child[] {
  const firstFailure = result.tests.find((test) => test.verdict !== "accepted" && test.stats);
  const rows = result.tests.map((test, index) =>
    testRow(test, index, extras, test === firstFailure),
  );
  const groupColumns = [
    { title: "Group", cell: (group: Mark) => group.name },
    { title: "Verdict", cell: (group: Mark) => outcomeBadge(group.verdict) },
    {
      title: "Score",
      numeric: true,
      cell: (group: Mark) => formatScore(group.score, group.max_score),
    },
  ];
  return [
    result.not_graded ? notice("warning", `Not graded. ${result.not_graded}`) : undefined,
    errorList(result.errors, goTo),
    result.groups.length > 0 && table("Groups", groupColumns, result.groups),
    result.errors.length === 0 && element("ul.tests", { ariaLabel: "Tests" }, ...rows),
  ];
}

function headline(verdict: string, text: string, ...rest: Child[]): HTMLElement {
  return element(
    "div.row.headline",
    { role: "status" },
    outcomeBadge(verdict),
    element("strong", {}, text),
    ...rest,
  );
}

export function drawSamples(result: JudgeResult, goTo: GoTo, action: Extras["action"]): Child[] {
  const passed = result.tests.filter((test) => test.verdict === "accepted").length;
  const tally = `${formatCount(passed)} of ${plural(result.tests.length, "sample")} passed`;
  return [
    headline(result.verdict, tally, element("span.quiet", {}, "Nothing was submitted.")),
    ...drawResult(result, goTo, { action }),
  ];
}

export function drawSubmission(submission: Submission, goTo: GoTo): Child[] {
  const { result, student, attempt, late, penalty } = submission;
  const origin = `Attempt ${attempt} by ${student}, ${formatTime(submission.submitted_at)}`;
  const aside = (test: TestResult) =>
    element("span.numeric.test-score", {}, formatScore(test.score, test.max_score));
  return [
    headline(
      submission.verdict ?? submission.state,
      scoreOf(submission),
      late && badge(penalty > 0 ? `Late: −${formatPercent(penalty)}` : "Late", "warning"),
      element("span.quiet", {}, origin),
    ),
    ...(result ? drawResult(result, goTo, { aside }) : []),
  ];
}
