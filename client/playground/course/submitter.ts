// The state machine for submitting to one problem. It draws nothing.
//
//   idle → checking → (confirming →) sending → judging → judged
//
// Any step may end in "failed", and Submit is taken only in a state that is not busy. Three rules keep
// an attempt from being wasted, whatever happens to the page or the server:
//
// - Checking asks the server where the student stands. If their latest submission has the same code,
//   or is one that they have not been shown, it is shown and nothing is sent.
// - The student confirms a submission that loses marks for lateness.
// - The idempotency key names the latest submission, so the server accepts one successor to it, from
//   any tab and after any reload.
import { ask, explain } from "../api/client";
import { Latest } from "../support/latest";
import { Listeners } from "../support/listeners";
import { hasStatus, isUnanswered, problemPath, submissionPath, withTimeout } from "./requests";
import type { Standing } from "./standing";
import { findFault, findObstacle } from "./terms";
import type { Code, Submission } from "./types";

const WAIT_SECONDS = 20;
const RETRY_MS = 1000;

/** Why a submission is on show in place of one that the user asked for. */
export type Substitution = "same code" | "another came first";

export type SubmitState =
  | { name: "idle" | "checking" | "sending" }
  | { name: "confirming"; consent: Consent }
  | { name: "judging"; submission: Submission; isCutOff: boolean }
  | { name: "judged"; submission: Submission; substitution?: Substitution }
  | { name: "failed"; reason: string; mayHaveArrived: boolean };

/** What the user has agreed to. */
export interface Consent {
  /** The share of the score that may be lost for lateness. */
  penalty?: number;
  /** Whether the code of the latest submission may be sent again. */
  allowsRepeat?: boolean;
}

export class Submitter {
  readonly changes = new Listeners();
  state: SubmitState = { name: "idle" };
  private readonly work = new Latest();
  /** The last submission that has been followed. */
  private followed: Submission | undefined;

  /** It lives until the signal is aborted, so a submission goes on after its page is left. */
  constructor(
    readonly standing: Standing,
    private readonly lifetime: AbortSignal,
  ) {
    standing.changes.add(() => this.followLatest(), lifetime);
    this.followLatest();
  }

  get isBusy(): boolean {
    return ["checking", "sending", "judging"].includes(this.state.name);
  }

  submit(code: Code, consent: Consent = {}): void {
    if (this.isBusy) return;
    const fault = findFault(this.standing, code);
    if (fault !== undefined) this.fail(fault);
    else this.start((signal) => this.checkAndSend(code, consent, signal));
  }

  /** Stops waiting for the server, or declines to confirm. What the server has, it still judges. */
  cancel(): void {
    this.work.abandon();
    if (this.state.name === "sending") this.fail("You stopped waiting for the server.", true);
    else this.enter({ name: "idle" });
  }

  private enter(state: SubmitState): void {
    this.state = state;
    this.changes.notify();
  }

  private fail(reason: string, mayHaveArrived = false): void {
    this.enter({ name: "failed", reason, mayHaveArrived });
  }

  private start(task: (signal: AbortSignal) => Promise<void>): void {
    const signal = AbortSignal.any([this.lifetime, this.work.begin()]);
    task(signal).catch((error: unknown) => {
      if (signal.aborted) return;
      const { name } = this.state;
      this.fail(explain(error), name === "judging" || (name === "sending" && isUnanswered(error)));
    });
  }

  /** Shows the latest submission if it is news: from before a reload, from elsewhere, or rejudged. */
  private followLatest(): void {
    const { latest } = this.standing;
    if (!latest || this.isBusy) return;
    const facts = ["id", "state", "revision", "out_of_date", "final_score", "late"] as const;
    if (facts.some((fact) => latest[fact] !== this.followed?.[fact]))
      this.start((signal) => this.follow(latest, signal));
  }

  private async checkAndSend(code: Code, consent: Consent, signal: AbortSignal): Promise<void> {
    const { standing } = this;
    this.enter({ name: "checking" });
    await standing.refresh(signal);
    const { latest } = standing;
    const { penalty = 0 } = standing.problem;
    const obstacle = findObstacle(standing);
    if (latest && !consent.allowsRepeat && (await this.hasCode(latest, code, signal))) {
      await this.follow(latest, signal, "same code");
    } else if (latest && latest.id !== this.followed?.id) {
      await this.follow(latest, signal, "another came first");
    } else if (obstacle !== undefined) {
      this.fail(obstacle);
    } else if (penalty > (consent.penalty ?? 0)) {
      this.enter({ name: "confirming", consent: { ...consent, penalty } });
    } else {
      await this.send(code, latest, signal);
    }
  }

  private async hasCode({ id }: Submission, code: Code, signal: AbortSignal): Promise<boolean> {
    const sent = await ask<Submission>(submissionPath(id), { signal: withTimeout(signal) });
    return sent.language === code.language && sent.source === code.source;
  }

  private async send(code: Code, latest: Submission | undefined, signal: AbortSignal) {
    const { slug } = this.standing.problem;
    const headers = { "Idempotency-Key": `page/${slug}/after/${latest?.id ?? "none"}` };
    this.enter({ name: "sending" });
    const path = `${problemPath(slug)}/submissions`;
    const sent = await ask<Submission>(path, { body: code, headers, signal }).catch(
      (error: unknown) => {
        if (hasStatus(error, 403, 422)) return error as Error;
        throw error;
      },
    );
    if (!(sent instanceof Error)) return this.follow(sent, signal);

    // The deadline passed, or another submission arrived, since the check.
    this.enter({ name: "checking" });
    await this.standing.refresh(signal);
    const other = this.standing.latest;
    if (other && other.id !== latest?.id) return this.follow(other, signal, "another came first");
    this.fail(findObstacle(this.standing) ?? sent.message);
  }

  /** Waits for the verdict, for as long as it takes and through any restart of the server. */
  private async follow(summary: Submission, signal: AbortSignal, substitution?: Substitution) {
    let submission = (this.followed = summary);
    let isCutOff = false;
    // The attempt counts from now on, so the page should say so at once.
    if (submission.id !== this.standing.latest?.id) this.standing.record(submission);
    for (;;) {
      this.enter({ name: "judging", submission, isCutOff });
      try {
        const wait: number = isCutOff ? 0 : WAIT_SECONDS;
        const path = `${submissionPath(submission.id)}?wait=${wait}`;
        submission = await ask<Submission>(path, { signal: withTimeout(signal, wait) });
        isCutOff = false;
        if (submission.state !== "done") continue;
        await this.standing.refresh(signal);
        break;
      } catch (error) {
        if (!isUnanswered(error) && !hasStatus(error, 429)) throw error;
        isCutOff = true;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        signal.throwIfAborted();
      }
    }
    this.followed = submission;
    this.enter({ name: "judged", submission, substitution });
  }
}
