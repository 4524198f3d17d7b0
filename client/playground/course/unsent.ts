// The part of a person's work, on any problem, that is in this browser and not yet on the server.
import { sessionSignal } from "../api/session";
import { listDrafts } from "../drafts/draft";
import { addVersion, forgetVersions, listVersions, type Version } from "../drafts/history";
import { readProgram } from "../program/program";
import { forget, keysOf, recall } from "../support/storage";
import { listProblems, withTimeout } from "./requests";
import { draftPrefix, Solution } from "./solution";
import type { Person } from "./types";

/** Each text with the slug of its problem. */
export function listUnsent(person: Person): (Version & { slug: string })[] {
  const prefix = draftPrefix(person);
  return [...listDrafts(), ...listVersions()]
    .filter(({ draft }) => draft.startsWith(prefix))
    .map((text) => ({ ...text, slug: text.draft.slice(prefix.length) }));
}

/** Release 0.1.0 kept solutions only in the browser, under the person's name and the slug. */
async function importOldSolutions(person: Person): Promise<void> {
  const prefix = `solution.${person.name}.`;
  if (keysOf("localStorage", prefix).length === 0) return;
  for (const { slug } of await listProblems({ signal: withTimeout(sessionSignal()) })) {
    const program = readProgram(recall("localStorage", prefix + slug));
    if (!program) continue;
    const solution = Solution.open(person, slug);
    await solution.load();
    if (solution.code.source === "") solution.replace(program);
    else addVersion(draftPrefix(person) + slug, program);
    forget("localStorage", prefix + slug);
  }
}

/** Tries every problem, and then fails if any of them did. */
export async function sendUnsent(person: Person): Promise<void> {
  await importOldSolutions(person);
  const slugs = new Set(listUnsent(person).map(({ slug }) => slug));
  const exchanges = [...slugs].map((slug) => Solution.open(person, slug).sync());
  await Promise.allSettled(exchanges);
  await Promise.all(exchanges);
}

export function forgetUnsent(person: Person): void {
  const prefix = draftPrefix(person);
  forgetVersions(({ draft }) => draft.startsWith(prefix));
  for (const kind of ["draft", "seen"])
    for (const key of keysOf("localStorage", `${kind}.${prefix}`)) forget("localStorage", key);
}
