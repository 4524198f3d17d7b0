// Earlier versions of drafts, in local storage. Each version has a key of its own, so two tabs that
// add one at the same moment cannot overwrite each other.
import type { Program } from "../api/types";
import { isSameProgram, readProgram } from "../program/program";
import { forget, keysOf, recall, sizeOf, store } from "../support/storage";

export interface Version {
  /** The name of the draft that it is a version of. */
  draft: string;
  program: Program;
  /** In milliseconds since 1970. */
  savedAt: number;
}

const MOST_VERSIONS = 200;
/** Browsers give a site about five million characters. The rest is left for the drafts. */
const MOST_CHARACTERS = 2_000_000;

/** Keys sort by age, oldest first. */
const versionKeys = () => keysOf("localStorage", "version.");

function readVersion(key: string): Version | undefined {
  const fields = (recall("localStorage", key) ?? {}) as Partial<Version>;
  const { draft, savedAt = 0 } = fields;
  const program = readProgram(fields.program);
  return program && typeof draft === "string" ? { draft, program, savedAt } : undefined;
}

/** The versions of all drafts, newest first. */
export function listVersions(): Version[] {
  return versionKeys()
    .flatMap((key) => readVersion(key) ?? [])
    .reverse();
}

export function forgetVersions(matches: (version: Version) => boolean): void {
  for (const key of versionKeys()) {
    const version = readVersion(key);
    if (version && matches(version)) forget("localStorage", key);
  }
}

/** Drops the oldest versions until the rest are within the limits. The newest always stays. */
function prune(): void {
  let room = MOST_CHARACTERS;
  for (const [index, key] of versionKeys().reverse().entries()) {
    room -= sizeOf("localStorage", key);
    if (index > 0 && (room < 0 || index >= MOST_VERSIONS)) forget("localStorage", key);
  }
}

let lastSavedAt = 0;

export function addVersion(draft: string, program: Program): void {
  forgetVersions((old) => old.draft === draft && isSameProgram(old.program, program));
  const savedAt = (lastSavedAt = Math.max(Date.now(), lastSavedAt + 1));
  const key = `version.${savedAt}.${Math.random().toString(36).slice(2)}`;
  store("localStorage", key, { draft, program, savedAt } satisfies Version);
  prune();
}
