import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";

export function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(":").map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (executablePath === undefined) {
    throw new Error(
      "There is no chromium on the PATH. Run `make deps`, or set CHROMIUM to its path.",
    );
  }
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
