// What submitting now would mean for a student, in words.
import { isLanguage } from "../program/languages";
import { formatTime, plural } from "../support/format";
import { formatPercent, isStaff, listLanguages } from "./parts";
import type { Standing } from "./standing";
import type { Code } from "./types";

/** Why the server would refuse any submission now, if it would. */
export function findObstacle({ person, problem }: Standing): string | undefined {
  const { state, attempts_left, max_attempts = 0, closes_at = problem.due_at } = problem;
  if (isStaff(person)) return undefined;
  if (state === "closed" && closes_at) return `This problem closed on ${formatTime(closes_at)}.`;
  if (attempts_left === 0)
    return `You have no attempts left: this problem allows ${plural(max_attempts, "attempt")}.`;
  return undefined;
}

/** Why this code should not be sent, if it should not. */
export function findFault({ problem }: Standing, { language, source }: Code): string | undefined {
  if (problem.languages?.some(isLanguage) === false)
    return `This problem takes only ${listLanguages(problem.languages)}, which this page cannot edit. Hand it in with "stackyard submit".`;
  if (source.trim() === "") return "The editor is empty.";
  if (problem.languages?.includes(language) === false)
    return `This problem takes only ${listLanguages(problem.languages)}.`;
  return undefined;
}

export function describeTerms(standing: Standing): string {
  const { max_attempts, state, counting, penalty = 0 } = standing.problem;
  const attempt = standing.problem.attempts + 1;
  if (isStaff(standing.person)) return "Instructors may submit at any time, and are not graded.";
  const limit = max_attempts === undefined ? "" : ` of ${max_attempts}`;
  const loss = penalty > 0 ? `loses ${formatPercent(penalty)} of its score` : "loses nothing yet";
  return [
    `Submitting uses attempt ${attempt}${limit}${attempt === max_attempts ? ", your last" : ""}.`,
    state === "late" && `It is late, and ${loss}.`,
    counting === "last" && attempt > 1 && "It replaces your grade, even with a lower one.",
  ]
    .filter(Boolean)
    .join(" ");
}
