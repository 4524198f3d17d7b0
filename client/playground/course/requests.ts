// Requests to the course's routes that several of its modules make.
import { ask, type Call, ServerError } from "../api/client";
import { isStaff } from "./parts";
import type { Person, ProblemSummary } from "./types";

const PATIENCE_MS = 15_000;

export const problemPath = (slug: string) => `v1/problems/${encodeURIComponent(slug)}`;
export const submissionPath = (id: string) => `v1/submissions/${encodeURIComponent(id)}`;

/** Lists the person's latest submissions. A student needs no name, which may change at any time. */
export function submissionsPath(person: Person, slug: string, limit: number): string {
  const query = new URLSearchParams({ problem: slug, limit: String(limit) });
  if (isStaff(person)) query.set("student", person.name);
  return `v1/submissions?${query.toString()}`;
}

/** A signal that also fires if the server takes too long, beyond any wait that was asked of it. */
export const withTimeout = (signal: AbortSignal, waitSeconds = 0) =>
  AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS + 1000 * waitSeconds)]);

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof ServerError && statuses.includes(error.status);

/** Whether the request got no answer, or the server failed. It may or may not have taken effect. */
export const isUnanswered = (error: unknown) =>
  !(error instanceof ServerError) || error.status === 0 || error.status >= 500;

export async function listProblems(call: Call, after?: string): Promise<ProblemSummary[]> {
  const query = after === undefined ? "" : `?after=${encodeURIComponent(after)}`;
  const { problems, next } = await ask<{ problems: ProblemSummary[]; next?: string }>(
    `v1/problems${query}`,
    call,
  );
  return next === undefined ? problems : [...problems, ...(await listProblems(call, next))];
}
