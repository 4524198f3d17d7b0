import type { ChildProcess } from "node:child_process";

/** Ends the child with this process, so that a test that crashes leaves no server running. */
export function killOnExit(child: ChildProcess): void {
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  child.once("exit", () => process.off("exit", kill));
}
