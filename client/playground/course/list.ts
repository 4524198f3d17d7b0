// The list of problems, with the student's grade for each.
import { type Column, element, emptyState, fill, table } from "../support/dom";
import { formatTime } from "../support/format";
import { downloadButton, formatAttempts, formatScore, gradeOf, isStaff, stateBadge } from "./parts";
import { listProblems, withTimeout } from "./requests";
import { fingerprint, keepFresh } from "./standing";
import type { Person, ProblemSummary } from "./types";

/** A phone shows no column headings, so a cell that needs one carries it. */
const labelled = (label: string, ...contents: (Node | string)[]) =>
  element("span", {}, element("span.phone-label", {}, `${label} `), ...contents);

function dueCell({ due_at, extension }: ProblemSummary): HTMLElement {
  if (!due_at) return element("span.blank", {}, "–");
  return labelled("Due", formatTime(due_at), extension?.original_due_at ? " (extended)" : "");
}

function drawTable(problems: ProblemSummary[], person: Person): HTMLElement {
  const scoreTitle = isStaff(person) ? "Points" : "Grade";
  const score = (row: ProblemSummary) =>
    labelled(scoreTitle, isStaff(person) ? formatScore(row.max_score) : gradeOf(row));
  const columns: Column<ProblemSummary>[] = [
    { title: "Problem", cell: (row) => element("a", { href: `#course/${row.slug}` }, row.title) },
    { title: "State", cell: stateBadge },
    { title: "Due", cell: dueCell },
    { title: "Attempts", numeric: true, cell: (row) => labelled("Attempts", formatAttempts(row)) },
    { title: scoreTitle, numeric: true, cell: score },
  ];
  const advice = isStaff(person)
    ? ["Add one with ", element("code", {}, "stackyard problem push"), "."]
    : ["They appear here when they open."];
  return problems.length > 0
    ? table("Problems", columns, problems)
    : emptyState("No problems yet", ...advice);
}

/** The list keeps itself up to date until the signal is aborted. */
export async function loadList(person: Person, signal: AbortSignal): Promise<HTMLElement> {
  const pane = element("div.pane");
  let shown = "";
  const refresh = async () => {
    const problems = await listProblems({ signal: withTimeout(signal) });
    if (fingerprint(problems) !== shown) fill(pane, drawTable(problems, person));
    shown = fingerprint(problems);
    return problems;
  };
  keepFresh(await refresh(), refresh, signal);
  const heading = element(
    "header.row.spread.page-heading",
    {},
    element("h2", {}, "Problems"),
    isStaff(person) &&
      downloadButton("Download course gradebook", "v1/gradebook.csv", "gradebook.csv"),
  );
  return element("div.problem-list", {}, heading, pane);
}
