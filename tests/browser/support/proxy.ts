// A real nginx in front of one server. It reads docker/nginx.conf, changed only in its addresses and
// paths.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { killOnExit } from "./children";

/** nginx cannot choose a free port itself. */
async function freeAddress(): Promise<string> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return `127.0.0.1:${port}`;
}

export class ReverseProxy {
  private constructor(
    readonly url: string,
    private readonly process: ChildProcess,
  ) {}

  static async start(upstream: string, directory: string): Promise<ReverseProxy> {
    const address = await freeAddress();
    const path = join(directory, "nginx.conf");
    const configuration = readFileSync("docker/nginx.conf", "utf8")
      .replaceAll("/tmp/", `${directory}/`)
      .replace("node1:8080", upstream)
      .replace("server node2:8080;", "")
      .replace("listen 8080", `listen ${address}`);
    writeFileSync(path, configuration);
    const options = ["-e", "stderr", "-c", path, "-g", "daemon off; master_process off;"];
    const env = { PATH: `${process.env.PATH ?? ""}:/usr/sbin` };
    const child = spawn("nginx", options, { env, stdio: ["ignore", "ignore", "pipe"] });
    killOnExit(child);
    let complaints = "";
    child.stderr.on("data", (text: Buffer) => (complaints += text.toString()));
    await once(child, "spawn");
    // It writes this file once it is listening.
    while (!existsSync(join(directory, "nginx.pid"))) {
      if (child.exitCode !== null) throw new Error(`nginx did not start: ${complaints}`);
      await sleep(10);
    }
    return new ReverseProxy(`http://${address}/`, child);
  }

  async stop(): Promise<void> {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }
}
