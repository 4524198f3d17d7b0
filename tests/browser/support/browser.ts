// Starts the system's own Chromium, or with SY_BROWSER=firefox its Firefox.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, firefox } from "playwright-core";

export const isFirefox = process.env.SY_BROWSER === "firefox";
/** Where Firefox saves files. */
export const downloadsPath = join(tmpdir(), `stackyard-downloads-${process.pid}`);

/** The environment variable may give the path, in place of a search of the PATH. */
function findProgram(name: string, variable: string): string {
  const onPath = (process.env.PATH ?? "").split(":").map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find((candidate) => existsSync(candidate));
  if (path === undefined)
    throw new Error(`There is no ${name} on the PATH. Install it, or set ${variable} to its path.`);
  return path;
}

export function launchBrowser(): Promise<Browser> {
  if (isFirefox) {
    // This channel speaks WebDriver BiDi, so it needs no patched build of Firefox.
    const executablePath = findProgram("firefox-esr", "FIREFOX");
    return firefox.launch({ channel: "moz-firefox", executablePath, downloadsPath });
  }
  const executablePath = findProgram("chromium", "CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
