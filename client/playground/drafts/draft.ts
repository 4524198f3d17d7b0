// The store of drafts. Every program that the user can edit is a draft with a name: the empty name
// for their own, and otherwise the fragment of the example or link that it started from.
//
// All tabs show the same text of a draft, through local storage. Text is added to the history before
// anything takes its place, whether that is a button, another tab or a large deletion.
import type { Program } from "../api/types";
import { isSameProgram, readProgram } from "../program/program";
import { forget, keysOf, onStorageChange, recall, store } from "../support/storage";
import { difference } from "../support/text";
import { addVersion, type Version } from "./history";

/** While the user types, a version is kept this often. */
const VERSION_INTERVAL_MS = 5 * 60_000;
const LARGE_DELETION = 40;

const keyOf = (name: string) => (name === "" ? "draft" : `draft.${name}`);

function readDraft(name: string): Version | undefined {
  const fields = recall("localStorage", keyOf(name)) as { savedAt?: number } | undefined;
  const program = readProgram(fields);
  return program && { draft: name, program, savedAt: fields?.savedAt ?? 0 };
}

/** The drafts that differ from what they started as, other than the user's own. Newest first. */
export function listDrafts(): Version[] {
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
  program: Program;
  /** False if the browser would not store the latest change. */
  isStored = true;
  private readonly listeners = new Set<() => void>();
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

  /** Calls the listener after each change, from this tab or another, until the signal is aborted. */
  watch(listener: () => void, signal: AbortSignal): void {
    this.listeners.add(listener);
    signal.addEventListener("abort", () => this.listeners.delete(listener));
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
    const stored = this.readStored();
    if (isSameProgram(stored, this.program)) return;
    if (this.isWrittenHere || deletesMuch(this.program, stored)) this.keep(this.program);
    this.isWrittenHere = false;
    this.nextVersionAt = 0;
    this.show(stored);
  }

  private readStored(): Program {
    return readDraft(this.name)?.program ?? this.original;
  }

  private write(program: Program, keepsCurrent: boolean): void {
    if (isSameProgram(program, this.program)) return;
    if (keepsCurrent) this.keep(this.program);
    // Another tab may have written so recently that this one has not heard of it yet.
    const stored = this.readStored();
    if (!isSameProgram(stored, this.program)) this.keep(stored);

    const key = keyOf(this.name);
    const isOriginal = isSameProgram(program, this.original);
    if (isOriginal) forget("localStorage", key);
    this.isStored = isOriginal || store("localStorage", key, { ...program, savedAt: Date.now() });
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
    for (const listener of this.listeners) listener();
  }
}
