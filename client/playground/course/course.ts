// The course view: signing in, the list of problems, and the way to each.
import { ask, explain, hasToken, ServerError, setToken } from "../api/client";
import {
  badge,
  button,
  type Child,
  type Column,
  element,
  emptyState,
  field,
  fill,
  notice,
  table,
} from "../support/dom";
import {
  downloadButton,
  formatAttempts,
  formatDeadline,
  formatScore,
  isStaff,
  problemPath,
  Region,
  stateBadge,
} from "./parts";
import { ProblemPage } from "./problem";
import type { Person, Problem, ProblemSummary } from "./types";

const refusedToken = "The server does not know this token. It may have been replaced or revoked.";
const isRefusedToken = (error: unknown) => error instanceof ServerError && error.status === 401;

async function listProblems(signal: AbortSignal, after?: string): Promise<ProblemSummary[]> {
  const query = after === undefined ? "" : `?after=${encodeURIComponent(after)}`;
  const { problems, next } = await ask<{ problems: ProblemSummary[]; next?: string }>(
    `v1/problems${query}`,
    { signal },
  );
  return next === undefined ? problems : [...problems, ...(await listProblems(signal, next))];
}

function drawList(problems: ProblemSummary[], person: Person): HTMLElement {
  const columns: Column<ProblemSummary>[] = [
    { title: "Problem", cell: (row) => element("a", { href: `#course/${row.slug}` }, row.title) },
    { title: "State", cell: stateBadge },
    { title: "Due", cell: (row) => (row.due_at ? formatDeadline(row.due_at) : "–") },
    { title: "Attempts", numeric: true, cell: formatAttempts },
    { title: "Points", numeric: true, cell: (row) => formatScore(row.max_score) },
  ];
  const advice = isStaff(person)
    ? ["Add one with ", element("code", {}, "stackyard problem push"), "."]
    : ["They appear here when they open."];
  return element(
    "div.problem-list",
    {},
    element(
      "header.row.spread.page-heading",
      {},
      element("h2", {}, "Problems"),
      isStaff(person) &&
        downloadButton("Download course gradebook", "v1/gradebook.csv", "gradebook.csv"),
    ),
    element(
      "div.pane",
      {},
      problems.length > 0
        ? table("Problems", columns, problems)
        : emptyState("No problems yet", ...advice),
    ),
  );
}

export class Course {
  readonly node = element("div.course");
  /** Who is signed in, for the page's frame to show. */
  readonly account = element("div.account");
  private readonly region = new Region(this.node);
  private page: ProblemPage | undefined;
  private slug = "";

  /** Shows that problem, or the list for an empty slug. */
  open(slug = this.slug): void {
    this.slug = slug;
    this.page = undefined;
    if (hasToken()) void this.region.load((signal) => this.load(signal));
    else this.region.show(this.signInForm());
  }

  run(): void {
    this.page?.run();
  }

  private async load(signal: AbortSignal): Promise<Child[]> {
    try {
      const person = await ask<Person>("v1/me", { signal });
      this.drawAccount(person);
      if (this.slug === "") return [drawList(await listProblems(signal), person)];
      this.page = new ProblemPage(await ask<Problem>(problemPath(this.slug), { signal }), person);
      return [this.page.node];
    } catch (error) {
      if (error instanceof ServerError && (error.status === 403 || error.status === 404)) {
        return [emptyState(error.message, element("a", { href: "#course" }, "See all problems"))];
      }
      if (!isRefusedToken(error)) throw error;
      this.forgetToken();
      return [this.signInForm(refusedToken)];
    }
  }

  private drawAccount(person: Person): void {
    const signOut = () => {
      this.forgetToken();
      this.open();
    };
    fill(
      this.account,
      element("bdi", {}, person.full_name ?? person.name),
      isStaff(person) && badge(person.role, "neutral"),
      button("Sign out", signOut, "link"),
    );
  }

  private forgetToken(): void {
    setToken(undefined);
    fill(this.account);
  }

  private signInForm(complaint?: string): HTMLElement {
    const token = element("input", {
      type: "password",
      autocomplete: "current-password",
      required: true,
    });
    const remember = element("input", { type: "checkbox" });
    const failure = element("div.failure", {}, complaint && notice("bad", complaint));
    const form = element(
      "form.pane.sign-in",
      {},
      element("h2", {}, "Sign in to your course"),
      element("p.quiet", {}, "Paste the token that your instructor gave you."),
      field("Token", token),
      element("label.row", {}, remember, "Stay signed in on this device"),
      failure,
      element("button.primary", {}, "Sign in"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      this.signIn(token.value.trim(), remember.checked).catch((error: unknown) => {
        fill(failure, notice("bad", isRefusedToken(error) ? refusedToken : explain(error)));
      });
    };
    return form;
  }

  private async signIn(token: string, remember: boolean): Promise<void> {
    if (!/^[!-~]+$/.test(token))
      throw new Error("That is not a token: a token has no spaces or accents.");
    await ask("v1/me", { headers: { Authorization: `Bearer ${token}` } });
    setToken(token, remember);
    this.open();
  }
}
