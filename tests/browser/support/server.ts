// A real stackyardd on a free port, with a data directory of its own.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";

export class Server {
  url = "";

  private readonly directory = mkdtempSync(join(tmpdir(), "stackyard-browser-"));
  private process: ChildProcess | undefined;

  constructor(private readonly options: string[] = []) {}

  /** After a stop, it starts again at the same address. */
  async start(): Promise<this> {
    const address = this.url === "" ? "127.0.0.1:0" : new URL(this.url).host;
    const program = `${process.env.SY_BUILD_DIRECTORY ?? "build"}/stackyardd`;
    const options = ["--listen", address, "--data-dir", this.directory, ...this.options];
    const child = spawn(program, options, { stdio: ["ignore", "pipe", "pipe"] });
    this.process = child;
    let complaints = "";
    child.stderr.on("data", (text: Buffer) => (complaints += text.toString()));
    for await (const line of createInterface(child.stdout)) {
      this.url = /playground at (\S+)/.exec(line)?.[1] ?? this.url;
      if (line.includes("curl")) return this;
    }
    await finished(child.stderr);
    throw new Error(`stackyardd did not start: ${complaints}`);
  }

  async kill(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.directory, { recursive: true });
  }

  get adminToken(): string {
    return readFileSync(join(this.directory, "admin-token"), "utf8").trim();
  }

  async ask<Reply>(method: string, path: string, body?: object, token?: string): Promise<Reply> {
    const headers = token === undefined ? undefined : { Authorization: `Bearer ${token}` };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return JSON.parse(text || "null") as Reply;
  }
}
