// A real stackyardd on a free port, with a data directory of its own. With SY_PROXY set in the
// environment, it is reached through nginx.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import { killOnExit } from "./children";
import { ReverseProxy } from "./proxy";

export class Server {
  private readonly directory = mkdtempSync(join(tmpdir(), "stackyard-browser-"));
  private process: ChildProcess | undefined;
  private address = "127.0.0.1:0";
  private proxy: ReverseProxy | undefined;

  constructor(private readonly options: string[] = []) {}

  get url(): string {
    return this.proxy?.url ?? `http://${this.address}/`;
  }

  /** After a stop, it starts again at the same address. */
  async start(): Promise<this> {
    const program = `${process.env.SY_BUILD_DIRECTORY ?? "build"}/stackyardd`;
    const options = ["--listen", this.address, "--data-dir", this.directory, ...this.options];
    const child = spawn(program, options, { stdio: ["ignore", "pipe", "pipe"] });
    this.process = child;
    killOnExit(child);
    let complaints = "";
    child.stderr.on("data", (text: Buffer) => (complaints += text.toString()));
    for await (const line of createInterface(child.stdout)) {
      this.address = /playground at http:\/\/(\S+)\//.exec(line)?.[1] ?? this.address;
      if (!line.includes("curl")) continue;
      if (process.env.SY_PROXY)
        this.proxy ??= await ReverseProxy.start(this.address, this.directory);
      return this;
    }
    await finished(child.stderr);
    throw new Error(`stackyardd did not start: ${complaints}`);
  }

  async kill(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  signal(name: NodeJS.Signals): void {
    this.process?.kill(name);
  }

  async remove(): Promise<void> {
    await this.kill();
    await this.proxy?.stop();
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
