// Starts the system's own Chromium, or with SY_BROWSER=firefox its Firefox.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as playwright from "playwright-core";

export const isFirefox = process.env.SY_BROWSER === "firefox";

/** The environment variable may give the path, in place of a search of the PATH. */
function findProgram(name: string, variable: string): string {
  const onPath = (process.env.PATH ?? "").split(":").map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find((candidate) => existsSync(candidate));
  if (path === undefined)
    throw new Error(`There is no ${name} on the PATH. Install it, or set ${variable} to its path.`);
  return path;
}

export function launchBrowser(): Promise<playwright.Browser> {
  if (isFirefox) {
    // Playwright's usual driver needs its own patched Firefox. This one speaks WebDriver BiDi.
    const { _bidiFirefox } = playwright as unknown as { _bidiFirefox: playwright.BrowserType };
    return _bidiFirefox.launch({ executablePath: findProgram("firefox-esr", "FIREFOX") });
  }
  const executablePath = findProgram("chromium", "CHROMIUM");
  return playwright.chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
