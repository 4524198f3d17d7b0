// A problem's history, leaderboard and class results.
import { ask } from "../api/client";
import {
  badge,
  button,
  type Child,
  type Column,
  element,
  emptyState,
  figures,
  notice,
  table,
} from "../support/dom";
import { formatCount } from "../support/format";
import {
  downloadButton,
  formatScore,
  formatTime,
  outcomeBadge,
  problemPath,
  scoreOf,
} from "./parts";
import type { Grade, Standing, Submission } from "./types";

/** Shows the submission with that id. */
type Open = (id: string) => void;

const LONGEST_TABLE = 1000;

function verdictCell(verdict: string, late?: boolean): HTMLElement {
  return element("div.row", {}, outcomeBadge(verdict), late && badge("Late", "warning"));
}

export async function loadHistory(
  problem: string,
  student: string,
  open: Open,
  signal: AbortSignal,
): Promise<Child[]> {
  const query = new URLSearchParams({ problem, student, limit: String(LONGEST_TABLE) });
  const { submissions, next } = await ask<{ submissions: Submission[]; next?: string }>(
    `v1/submissions?${query.toString()}`,
    { signal },
  );
  if (submissions.length === 0)
    return [emptyState("No submissions yet", "Each one that you make will be listed here.")];
  const columns: Column<Submission>[] = [
    {
      title: "Submission",
      cell: (row) => button(`Attempt ${row.attempt}`, () => open(row.id), "link"),
    },
    { title: "Sent", cell: (row) => formatTime(row.submitted_at) },
    { title: "Verdict", cell: (row) => verdictCell(row.verdict ?? row.state, row.late) },
    { title: "Score", numeric: true, cell: scoreOf },
  ];
  return [
    table("History", columns, submissions),
    next !== undefined &&
      element("p.quiet", {}, `These are the latest ${formatCount(LONGEST_TABLE)}.`),
  ];
}

export async function loadLeaderboard(slug: string, signal: AbortSignal): Promise<Child[]> {
  const { entries, max_score } = await ask<{ entries: Standing[]; max_score: number }>(
    `${problemPath(slug)}/leaderboard`,
    { signal },
  );
  if (entries.length === 0)
    return [
      emptyState("Nobody is on the board yet", "Students appear here once they have a grade."),
    ];
  const columns: Column<Standing>[] = [
    { title: "Rank", cell: (row) => formatCount(row.rank) },
    {
      title: "Student",
      cell: (row) =>
        row.student === undefined
          ? element("span.quiet", {}, "A classmate")
          : element(
              "div.row",
              {},
              element("bdi", {}, row.student),
              row.you && badge("You", "good"),
            ),
    },
    { title: "Score", numeric: true, cell: (row) => formatScore(row.score, max_score) },
    { title: "Instructions", numeric: true, cell: (row) => formatCount(row.instructions) },
  ];
  return [
    table("Leaderboard", columns, entries),
    element(
      "p.quiet",
      {},
      "Ties go to fewer instructions on the tests that are not hidden, then to the earlier submission.",
    ),
  ];
}

function classFigures(students: Grade[]): HTMLElement {
  const graded = students.filter((row) => row.status === "graded");
  const total = graded.reduce((sum, row) => sum + (row.score ?? 0), 0);
  return figures({
    Submitted: `${formatCount(students.filter((row) => row.attempts > 0).length)} of ${formatCount(students.length)}`,
    "Full marks": formatCount(graded.filter((row) => row.score === row.max_score).length),
    "Mean of graded": formatScore(graded.length > 0 ? total / graded.length : undefined),
  });
}

export async function loadClass(slug: string, open: Open, signal: AbortSignal): Promise<Child[]> {
  const path = `${problemPath(slug)}/gradebook`;
  const { students, warnings } = await ask<{ students: Grade[]; warnings: string[] }>(path, {
    signal,
  });
  const who = ({ student, full_name, submission, note }: Grade) =>
    element(
      "div.student",
      {},
      submission === undefined ? student : button(student, () => open(submission), "link"),
      element("small.quiet", {}, [full_name, note].filter(Boolean).join(" · ")),
    );
  const columns: Column<Grade>[] = [
    { title: "Student", cell: who },
    {
      title: "Result",
      cell: (row) => verdictCell((row.status === "graded" && row.verdict) || row.status, row.late),
    },
    { title: "Attempts", numeric: true, cell: (row) => formatCount(row.attempts) },
    { title: "Score", numeric: true, cell: (row) => formatScore(row.score, row.max_score) },
  ];
  return [
    element(
      "div.row.spread",
      {},
      classFigures(students),
      downloadButton("Download gradebook", `${path}.csv`, `${slug}-gradebook.csv`),
    ),
    ...warnings.map((warning) => notice("warning", warning)),
    table("Class results", columns, students),
  ];
}
