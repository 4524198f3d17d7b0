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
import { formatCount, formatTime } from "../support/format";
import { downloadButton, formatScore, outcomeBadge, outOfDateBadge, scoreOf } from "./parts";
import { problemPath, submissionsPath } from "./requests";
import type { Standing } from "./standing";
import type { Grade, LeaderboardEntry, Submission } from "./types";

/** Shows the submission with that id. */
export type OpenSubmission = (id: string) => unknown;

const LONGEST_TABLE = 1000;

function verdictCell(verdict: string, facts: { late?: boolean; out_of_date?: boolean }) {
  const late = facts.late && badge("Late", "warning");
  return element("div.row", {}, outcomeBadge(verdict), late, outOfDateBadge(facts));
}

export async function loadHistory(
  standing: Standing,
  open: OpenSubmission,
  signal: AbortSignal,
): Promise<Child[]> {
  await standing.refresh(signal);
  const { person, problem } = standing;
  const path = submissionsPath(person, problem.slug, LONGEST_TABLE);
  const { submissions, next } = await ask<{ submissions: Submission[]; next?: string }>(path, {
    signal,
  });
  if (submissions.length === 0)
    return [emptyState("No submissions yet", "Each one that you make will be listed here.")];
  const columns: Column<Submission>[] = [
    {
      title: "Submission",
      cell: (row) =>
        element(
          "div.row",
          {},
          button(`Attempt ${row.attempt}`, () => open(row.id), "link"),
          row.id === problem.grade?.submission && badge("Counts", "good"),
        ),
    },
    { title: "Sent", cell: (row) => formatTime(row.submitted_at) },
    { title: "Verdict", cell: (row) => verdictCell(row.verdict ?? row.state, row) },
    { title: "Score", numeric: true, cell: scoreOf },
  ];
  return [
    table("History", columns, submissions),
    next !== undefined &&
      element("p.quiet", {}, `These are the latest ${formatCount(LONGEST_TABLE)}.`),
  ];
}

export async function loadLeaderboard(slug: string, signal: AbortSignal): Promise<Child[]> {
  const { entries } = await ask<{ entries: LeaderboardEntry[] }>(
    `${problemPath(slug)}/leaderboard`,
    { signal },
  );
  if (entries.length === 0)
    return [
      emptyState("Nobody is on the board yet", "Students appear here once they have a grade."),
    ];
  const columns: Column<LeaderboardEntry>[] = [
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
    {
      title: "Score",
      numeric: true,
      cell: (row) =>
        element("div.row.score", {}, outOfDateBadge(row), formatScore(row.score, row.max_score)),
    },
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

export async function loadClass(
  slug: string,
  open: OpenSubmission,
  signal: AbortSignal,
): Promise<Child[]> {
  const path = `${problemPath(slug)}/gradebook`;
  const { students, warnings, revision } = await ask<{
    students: Grade[];
    warnings: string[];
    revision: number;
  }>(path, {
    signal,
  });
  const who = ({ student, full_name, submission, note }: Grade) =>
    element(
      "div.student",
      {},
      submission === undefined ? student : button(student, () => open(submission), "link"),
      element("small.quiet", {}, [full_name, note].filter(Boolean).join(" · ")),
    );
  const result = (row: Grade) => {
    const hasMark = row.status === "graded" || row.status === "out_of_date";
    const out_of_date = row.status === "out_of_date" || (row.revision ?? revision) !== revision;
    return verdictCell((hasMark && row.verdict) || row.status, { late: row.late, out_of_date });
  };
  const columns: Column<Grade>[] = [
    { title: "Student", cell: who },
    {
      title: "Result",
      cell: result,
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
