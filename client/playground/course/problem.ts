// One problem: what it asks beside the student's solution, and how that solution fares.
import { ask } from "../api/client";
import type { Language, Program } from "../api/types";
import { SourceEditor } from "../editor/source";
import { readProgram } from "../program/program";
import { packProgram } from "../program/share";
import { storageWarning } from "../program/workspace";
import { button, type Child, element, emptyState, fill } from "../support/dom";
import { recall, store } from "../support/storage";
import { type Tab, Tabs } from "../support/tabs";
import { isStaff, liveTab, type Loader, problemPath, Region, stateBadge } from "./parts";
import { runSamples, samplesOf } from "./samples";
import { drawStatement } from "./statement";
import { loadClass, loadHistory, loadLeaderboard } from "./tables";
import type { Person, Problem, Submission, Test } from "./types";
import { drawSamples, drawSubmission } from "./verdicts";

const WAIT_SECONDS = 20;
const DOUBLE_CLICK_MS = 500;

type Solution = Pick<Program, "language" | "source">;

export class ProblemPage {
  readonly node: HTMLElement;
  private readonly editor = new SourceEditor({ edited: () => this.onEdit() });
  private readonly statement = element("div.panel.padded");
  private readonly outcome = new Region(element("div.panel.padded"));
  private readonly outcomeTab = { title: "Verdicts", node: this.outcome.node };
  private readonly submitButton = button("Submit", () => this.submit(), "primary");
  private readonly warning = element("div");
  private readonly tabs: Tabs;
  private readonly draftKey: string;
  /** Kept until the server has the submission, so that sending it again costs no second attempt. */
  private unconfirmed: { solution: Solution; key: string } | undefined;
  private readonly goTo = (line: number, column?: number) => this.editor.goTo(line, column);

  constructor(
    private problem: Problem,
    private readonly person: Person,
  ) {
    this.draftKey = `solution.${person.name}.${problem.slug}`;
    this.tabs = new Tabs("Problem", this.makeTabs());
    this.outcome.show(
      emptyState(
        "No verdicts yet",
        "Run the samples as often as you like, and submit when you are ready.",
      ),
    );
    fill(this.statement, ...drawStatement(problem));
    this.loadDraft();

    const samples = button("Run samples", () => this.run(), "plain.run");
    samples.title = "Ctrl+Enter";
    samples.disabled = samplesOf(problem).length === 0;
    const actions = element("div.row", {}, samples, this.submitButton);
    const solution = element(
      "section.pane.solution",
      {},
      element("header.pane-heading", {}, this.editor.languageChoice, actions),
      this.editor.node,
    );
    this.node = element(
      "div.problem",
      {},
      element(
        "header.row.page-heading",
        {},
        element("a", { href: "#course" }, "Problems"),
        element("span.quiet", {}, "/"),
        element("h2", {}, problem.title),
        stateBadge(problem),
      ),
      this.warning,
      element("div.problem-panes", {}, element("div.pane", {}, this.tabs.node), solution),
    );
  }

  run(): void {
    const samples = samplesOf(this.problem);
    if (samples.length === 0) return;
    const debug = (index: number) =>
      button(
        "Step through this in the playground",
        () => this.openInPlayground(samples[index] ?? {}),
        "link",
      );
    this.showOutcome("Running the samples…", async (signal) =>
      drawSamples(await runSamples(this.problem, this.solution, signal), this.goTo, debug),
    );
  }

  private get solution(): Solution {
    return { language: this.editor.language, source: this.editor.source };
  }

  private makeTabs(): Tab[] {
    const { slug, leaderboard } = this.problem;
    const open = (id: string) => this.showOutcome("Loading…", (signal) => this.follow(id, signal));
    const staff = isStaff(this.person);
    return [
      { title: "Statement", node: this.statement },
      this.outcomeTab,
      liveTab("History", (signal) => loadHistory(slug, this.person.name, open, signal)),
      (staff || leaderboard !== false) &&
        liveTab("Leaderboard", (signal) => loadLeaderboard(slug, signal)),
      staff && liveTab("Class", (signal) => loadClass(slug, open, signal)),
    ].filter((tab) => tab !== false);
  }

  private loadDraft(): void {
    const options = [...this.editor.languageChoice.options];
    for (const option of options)
      option.disabled = this.problem.languages?.includes(option.value) === false;
    const allowed = (options.find((option) => !option.disabled)?.value ?? "lox") as Language;
    const draft = readProgram(recall("localStorage", this.draftKey));
    this.editor.load(draft?.language ?? allowed, draft?.source ?? "");
  }

  private onEdit(): void {
    fill(this.warning, !store("localStorage", this.draftKey, this.solution) && storageWarning());
  }

  private showOutcome(waiting: string, loader: Loader): void {
    this.tabs.show(this.outcomeTab);
    void this.outcome.load(loader, waiting);
    this.tabs.node.scrollIntoView({ block: "nearest" });
  }

  private submit(): void {
    const { solution } = this;
    let id: string | undefined;
    this.showOutcome("Judging…", async (signal) => {
      if (solution.source.trim() === "")
        return [emptyState("Nothing was submitted", "The editor is empty.")];
      id ??= await this.send(solution);
      return this.follow(id, signal);
    });
  }

  /** Never abandoned part way, since the server might then count an attempt that the page did not. */
  private async send(solution: Solution): Promise<string> {
    if (JSON.stringify(this.unconfirmed?.solution) !== JSON.stringify(solution))
      this.unconfirmed = undefined;
    this.unconfirmed ??= { solution, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const headers = { "Idempotency-Key": this.unconfirmed.key };
    this.submitButton.disabled = true;
    try {
      const { id, attempt } = await ask<Submission>(
        `${problemPath(this.problem.slug)}/submissions`,
        { body: solution, headers },
      );
      this.unconfirmed = undefined;
      this.problem = { ...this.problem, attempts: attempt };
      fill(this.statement, ...drawStatement(this.problem));
      return id;
    } finally {
      setTimeout(() => (this.submitButton.disabled = false), DOUBLE_CLICK_MS);
    }
  }

  private async follow(id: string, signal: AbortSignal): Promise<Child[]> {
    let submission: Submission;
    do {
      submission = await ask(`v1/submissions/${encodeURIComponent(id)}?wait=${WAIT_SECONDS}`, {
        signal,
      });
    } while (submission.state !== "done" && this.node.isConnected);
    return [...drawSubmission(submission, this.goTo), this.drawSource(submission)];
  }

  private drawSource({ language, source }: Submission): Child {
    if (language === "bytecode" || source === undefined) return undefined;
    const restore = button("Put it in the editor", () => this.editor.replace(language, source));
    return element(
      "details.submitted",
      {},
      element("summary", {}, "Submitted source"),
      element(
        "div.stacked",
        {},
        element("pre", { tabIndex: 0 }, source),
        element(
          "div.row",
          {},
          restore,
          element("span.quiet", {}, "Undo brings back what is there now."),
        ),
      ),
    );
  }

  private async openInPlayground({ stdin = "", limits = {} }: Test): Promise<void> {
    location.hash = await packProgram({
      ...this.solution,
      stdin,
      limits,
      seed: this.problem.seed,
      gc: {},
    });
  }
}
