// A person's unsubmitted solution to one problem. It is a draft like the playground's, but its home is
// the server: the browser holds its text and earlier versions only until the server has them.
import { ask, explain, send } from "../api/client";
import { onSessionChange, sessionSignal } from "../api/session";
import type { Language, Program } from "../api/types";
import { Draft } from "../drafts/draft";
import { forgetVersions, listVersions, type Version } from "../drafts/history";
import { isSameProgram, readProgram } from "../program/program";
import { Listeners } from "../support/listeners";
import { forget, onStorageChange, recall, store } from "../support/storage";
import { hasStatus, isUnanswered, problemPath, withTimeout } from "./requests";
import type { Code, Person } from "./types";

const TYPING_PAUSE_MS = 1500;
const RETRY_MS = 3000;

interface ServerDraft {
  language: Language;
  source: string;
  version: number;
  saved_at: string;
}

const programOf = ({ language, source }: Code): Program => ({
  language,
  source,
  stdin: "",
  limits: {},
  gc: {},
});

/** Drafts are named by the person's id, which stays the same when they are renamed. */
export const draftPrefix = (person: Person) => `course/${person.id}/`;

const solutions = new Map<string, Solution>();
onSessionChange(() => solutions.clear());
onStorageChange(() => solutions.forEach((solution) => solution.changes.notify()));
document.addEventListener("visibilitychange", () => {
  for (const solution of solutions.values()) if (solution.isUnsent) solution.syncAfter(0);
});

export class Solution {
  /** Notified when the text changes, or what is known of whether it is saved. */
  readonly changes = new Listeners();
  /** Why the last exchange with the server failed. */
  failure: string | undefined;
  /** True once a save has displaced a text that this browser had never seen. */
  hasDisplacedText = false;
  private readonly signal = sessionSignal();
  private readonly draft: Draft;
  private readonly path: string;
  private hasHeardFromServer = false;
  private timer = 0;
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<void> | undefined;

  /** There is one object for each problem, until the session ends. */
  static open(person: Person, slug: string): Solution {
    const name = draftPrefix(person) + slug;
    const solution = solutions.get(name) ?? new Solution(name, slug);
    solutions.set(name, solution);
    return solution;
  }

  private constructor(name: string, slug: string) {
    this.path = problemPath(slug);
    this.draft = Draft.open(name, programOf({ language: "lox", source: "" }));
    this.draft.changes.add(() => this.changes.notify(), this.signal);
    this.signal.addEventListener("abort", () => this.draft.close());
  }

  get code(): Code {
    const { language, source } = this.draft.program;
    return { language, source };
  }

  get isUnsent(): boolean {
    return this.draft.isInStorage;
  }

  /** Saves what the user typed. */
  edit(code: Code): void {
    this.change(code, (program) => this.draft.edit(program));
  }

  /** Puts other code in its place, and keeps what was there as an earlier version. */
  replace(code: Code): void {
    this.change(code, (program) => this.draft.replace(program));
  }

  /** Fails only if the server's text is still unknown, in which case there is nothing to edit yet. */
  async load(): Promise<void> {
    await this.sync().catch((error: unknown) => {
      if (!this.hasHeardFromServer) throw error;
    });
  }

  /** Sends what the server lacks, or takes over what is newer there. Exchanges run one at a time. */
  sync(): Promise<void> {
    clearTimeout(this.timer);
    this.queued ??= this.running.then(async () => {
      this.queued = undefined;
      try {
        await this.exchange();
        this.failure = undefined;
      } catch (error) {
        this.failure = explain(error);
        if (isUnanswered(error) || hasStatus(error, 409, 429)) this.syncAfter(RETRY_MS);
        throw error;
      } finally {
        this.changes.notify();
      }
    });
    this.running = this.queued.catch(() => undefined);
    return this.queued;
  }

  syncAfter(delay: number): void {
    clearTimeout(this.timer);
    // A failure is shown through `failure`.
    if (!this.signal.aborted)
      this.timer = setTimeout(() => void this.sync().catch(() => undefined), delay);
  }

  /** Newest first, starting with any that the server would not take. */
  async versions(): Promise<Version[]> {
    await this.load();
    const kept = (await this.list("draft-history")).map((old) => ({
      draft: this.draft.name,
      program: programOf(old),
      savedAt: Date.parse(old.saved_at),
    }));
    return [...this.unsentVersions(), ...kept];
  }

  private change(code: Code, apply: (program: Program) => void): void {
    if (this.signal.aborted || isSameProgram(programOf(code), this.draft.program)) return;
    if (!this.isUnsent) this.setSeenTexts([this.code.source]);
    apply(programOf(code));
    this.syncAfter(TYPING_PAUSE_MS);
  }

  /**
   * The texts that the server may hold without anyone else having written there: the one that the
   * unsent changes were made to, and the last one sent, whose reply may have been lost.
   */
  private seenTexts(): string[] {
    return (recall("localStorage", `seen.${this.draft.name}`) ?? []) as string[];
  }

  private setSeenTexts(texts: string[]): void {
    store("localStorage", `seen.${this.draft.name}`, texts);
  }

  private unsentVersions(): Version[] {
    return listVersions().filter(({ draft }) => draft === this.draft.name);
  }

  /** Leaves out drafts in languages that the page cannot edit. */
  private async list(route: "drafts" | "draft-history"): Promise<ServerDraft[]> {
    const signal = withTimeout(this.signal);
    const { drafts } = await ask<{ drafts: ServerDraft[] }>(`${this.path}/${route}`, { signal });
    return drafts.filter((draft) => readProgram(draft));
  }

  private async exchange(): Promise<void> {
    this.draft.refresh();
    const settled = !this.isUnsent && this.draft.program;
    const drafts = await this.list("drafts");
    this.hasHeardFromServer = true;
    this.draft.refresh();
    // If the text changed while the request was under way, the reply may be older than it.
    if (this.isUnsent) await this.save(drafts);
    else if (drafts[0] && settled === this.draft.program) this.draft.adopt(programOf(drafts[0]));

    for (const { program, savedAt } of this.unsentVersions().reverse()) {
      try {
        await this.addToHistory(program);
        forgetVersions((old) => old.draft === this.draft.name && old.savedAt === savedAt);
      } catch (error) {
        // A text that the server will never take stays in the browser, and holds up no other.
        if (!hasStatus(error, 400, 413)) throw error;
      }
    }
  }

  private async save(drafts: ServerDraft[]): Promise<void> {
    const { program } = this.draft;
    const { language, source } = program;
    const seen = this.seenTexts();
    const overwritten = drafts.find((draft) => draft.language === language);
    for (const old of new Set([overwritten, drafts[0]])) {
      if (!old || [...seen, source, ""].includes(old.source)) continue;
      await this.addToHistory(old);
      this.hasDisplacedText ||= old === drafts[0];
    }

    this.signal.throwIfAborted();
    this.setSeenTexts([drafts[0]?.source ?? "", source]);
    await ask(`${this.path}/drafts/${language}`, {
      method: "PUT",
      body: { source, version: overwritten?.version ?? 0 },
      signal: withTimeout(this.signal),
    });
    this.draft.refresh();
    if (!isSameProgram(this.draft.program, program)) return;
    this.draft.removeFromStorage();
    forget("localStorage", `seen.${this.draft.name}`);
  }

  private async addToHistory({ language, source }: Code): Promise<void> {
    const call = { body: { source }, signal: withTimeout(this.signal) };
    await send(`${this.path}/draft-history/${language}`, call);
  }
}
