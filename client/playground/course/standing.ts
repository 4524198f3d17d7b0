// Where a person stands with one problem: its rules as they now apply, and their latest submission.
import { ask } from "../api/client";
import { Listeners } from "../support/listeners";
import { problemPath, submissionsPath, withTimeout } from "./requests";
import type { Person, Problem, ProblemSummary, Submission } from "./types";

const DAY_MS = 86_400_000;
const REFRESH_INTERVAL_MS = 60_000;
/** The server's times are whole milliseconds, and a deadline's own moment is still on time. */
const MARGIN_MS = 100;

/** How long until the problem opens, is due, closes or costs another day. The server's clock counts. */
function timeToNextChange({ now, opens_at, due_at, closes_at }: ProblemSummary): number {
  const [opens, due = NaN, closes] = [opens_at, due_at, closes_at].map(
    (time) => Date.parse(time ?? "") - Date.parse(now),
  );
  const nextDay = DAY_MS + (due % DAY_MS);
  const waits = [opens, due, closes, nextDay].filter((wait) => wait !== undefined && wait >= 0);
  return Math.min(...(waits as number[])) + MARGIN_MS;
}

/**
 * Calls `refresh` whenever the problems may have changed: when a deadline passes, when the user comes
 * back to the page, and every minute while it is in view. It stops when the signal is aborted.
 */
export function keepFresh(
  problems: ProblemSummary[],
  refresh: () => Promise<ProblemSummary[]>,
  signal: AbortSignal,
): void {
  let timer = 0;
  const schedule = (latest: ProblemSummary[]) => {
    clearTimeout(timer);
    const wait = Math.min(REFRESH_INTERVAL_MS, ...latest.map(timeToNextChange));
    timer = setTimeout(look, wait);
  };
  const look = () => {
    // After a failure the page stays as it is. Submitting asks the server again in any case.
    if (!signal.aborted && !document.hidden) refresh().then(schedule, () => schedule([]));
  };
  addEventListener("focus", look, { signal });
  document.addEventListener("visibilitychange", look, { signal });
  schedule(problems);
}

/** A text that is equal for replies that differ only in the server's time. */
export const fingerprint = (reply: unknown) =>
  JSON.stringify(reply, (key, value: unknown) => (key === "now" ? undefined : value));

export class Standing {
  readonly changes = new Listeners();
  private requestsMade = 0;
  private newestAnswered = 0;

  private constructor(
    readonly person: Person,
    public problem: Problem,
    /** Only its summary, without source or result. */
    public latest: Submission | undefined,
  ) {}

  static async load(person: Person, slug: string, signal: AbortSignal): Promise<Standing> {
    // In this order, a submission made in between counts in `attempts` and makes `latest` stale.
    // That is the safe way round, because the server refuses a second successor to `latest`.
    const { submissions } = await ask<{ submissions: Submission[] }>(
      submissionsPath(person, slug, 1),
      { signal },
    );
    const problem = await ask<Problem>(problemPath(slug), { signal });
    return new Standing(person, problem, submissions[0]);
  }

  /** Counts a submission that the server has just taken, without asking it again. */
  record(submission: Submission): void {
    const { max_attempts } = this.problem;
    const attempts = submission.attempt;
    const left = this.problem.attempts_left && max_attempts && max_attempts - attempts;
    this.newestAnswered = ++this.requestsMade;
    this.problem = { ...this.problem, attempts, attempts_left: left };
    this.latest = submission;
    this.changes.notify();
  }

  async refresh(signal: AbortSignal): Promise<void> {
    const request = ++this.requestsMade;
    const fresh = await Standing.load(this.person, this.problem.slug, withTimeout(signal));
    if (request < this.newestAnswered) return;
    this.newestAnswered = request;
    const before = fingerprint([this.problem, this.latest]);
    this.problem = fresh.problem;
    this.latest = fresh.latest;
    if (fingerprint([this.problem, this.latest]) !== before) this.changes.notify();
  }
}
