// The store of drafts. Every program that the user can edit is a draft with a name. In the playground
// that is the fragment of the example or link that it started from, or empty for the user's own.
// course/solution.ts names the drafts of solutions, and moves them on to the server.
//
// All tabs show the same text of a draft, through local storage. Text is added to the history before
// anything takes its place, whether that is a button, another tab or a large deletion.
import type { Program } from "../api/types";
import { isSameProgram, readProgram } from "../program/program";
import { Listeners } from "../support/listeners";
import { forget, keysOf, onStorageChange, recall, store } from "../support/storage";
import { difference } from "../support/text";
import { addVersion, type Version } from "./history";

/** While the user types, a version is kept this often. */
const VERSION_INTERVAL_MS = 5 * 60_000;
const LARGE_DELETION = 40;

const keyOf = (name: string) => (name === "" ? "draft" : `draft.${name}`);

interface StoredDraft extends Version {
  /** Whether it has been changed back to what it started as. */
  isOriginal: boolean;
}

function readDraft(name: string): StoredDraft | undefined {
  const fields = (recall("localStorage", keyOf(name)) ?? {}) as Partial<StoredDraft>;
  const { savedAt = 0, isOriginal = false } = fields;
  const program = readProgram(fields);
  return program && { draft: name, program, savedAt, isOriginal };
}

/** The stored drafts, other than the user's own. Newest first. */
export function listDrafts(): StoredDraft[] {
  return keysOf("localStorage", "draft.")
    .flatMap((key) => readDraft(key.slice("draft.".length)) ?? [])
    .sort((left, right) => right.savedAt - left.savedAt);
}

function deletesMuch(before: Program, after: Program): boolean {
  return (["source", "stdin"] as const).some((part) => {
    const { from, to } = difference(before[part], after[part]);
    return to - from >= Math.max(2, Math.min(LARGE_DELETION, before[part].length / 2));
  });
}

const drafts = new Map<string, Draft>();
onStorageChange(() => drafts.forEach((draft) => draft.refresh()));

export class Draft {
  /** Notified after each change, whether it came from this tab or another. */
  readonly changes = new Listeners();
  program: Program;
  /** False if the browser would not store the latest change. */
  isStorageWorking = true;
  /** Whether the text was written in this tab, and so may be in no other. */
  private isWrittenHere = false;
  private nextVersionAt = 0;

  /** There is one object for each name. Until it is edited, the draft holds `original`. */
  static open(name: string, original: Program): Draft {
    const draft = drafts.get(name) ?? new Draft(name, original);
    drafts.set(name, draft);
    return draft;
  }

  private constructor(
    readonly name: string,
    readonly original: Program,
  ) {
    this.program = readDraft(name)?.program ?? original;
  }

  get isChanged(): boolean {
    return !isSameProgram(this.program, this.original);
  }

  get isInStorage(): boolean {
    return recall("localStorage", keyOf(this.name)) !== undefined;
  }

  /** Saves what the user typed. */
  edit(program: Program): void {
    this.write(program, deletesMuch(this.program, program) || Date.now() >= this.nextVersionAt);
  }

  /** Puts another program in the draft. What was there always goes into the history. */
  replace(program: Program): void {
    this.write(program, true);
    this.nextVersionAt = 0;
  }

  /** Takes over the text that another tab has stored, if there is any. */
  refresh(): void {
    const stored = readDraft(this.name);
    if (stored) this.adopt(stored.program);
  }

  /** Takes over a text that is already stored elsewhere. */
  adopt(program: Program): void {
    if (isSameProgram(program, this.program)) return;
    if (this.isWrittenHere || deletesMuch(this.program, program)) this.keep(this.program);
    this.isWrittenHere = false;
    this.nextVersionAt = 0;
    this.show(program);
  }

  /** For a text that is safe elsewhere. Open tabs go on showing it. */
  removeFromStorage(): void {
    forget("localStorage", keyOf(this.name));
  }

  /** Drops the object, so that it follows other tabs no more. */
  close(): void {
    drafts.delete(this.name);
  }

  private write(program: Program, keepsCurrent: boolean): void {
    if (isSameProgram(program, this.program)) return;
    if (keepsCurrent) this.keep(this.program);
    // Another tab may have written so recently that this one has not heard of it yet.
    const stored = readDraft(this.name)?.program;
    if (stored && !isSameProgram(stored, this.program)) this.keep(stored);

    const isOriginal = isSameProgram(program, this.original);
    const fields = { ...program, isOriginal, savedAt: Date.now() };
    this.isStorageWorking = store("localStorage", keyOf(this.name), fields);
    this.isWrittenHere = true;
    this.show(program);
  }

  private keep(program: Program): void {
    this.nextVersionAt = Date.now() + VERSION_INTERVAL_MS;
    const isBlank = `${program.source}${program.stdin}`.trim() === "";
    if (!isBlank && !isSameProgram(program, this.original)) addVersion(this.name, program);
  }

  private show(program: Program): void {
    this.program = program;
    this.changes.notify();
  }
}
