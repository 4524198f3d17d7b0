// Other people's clients, against the real server.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, before, describe, it } from "node:test";
import createClient from "openapi-fetch";
import piston from "piston-client";
import type { paths } from "../../../build/openapi/api";
import { Server } from "../support/server";

const DOUBLE = "print readNumber() * 2;";
const server = new Server();
const origin = () => new URL(server.url).origin;

function generatedClient(token?: string) {
  const headers = token === undefined ? {} : { Authorization: `Bearer ${token}` };
  return createClient<paths>({ baseUrl: origin(), headers });
}

async function runsThroughPiston(): Promise<void> {
  const client = piston({ server: origin() });
  const languages = (await client.runtimes()).map(({ language }) => language);
  assert.deepEqual(languages, ["lox", "assembly", "riscv", "c", "c++", "python"]);
  const lox = await client.execute("lox", DOUBLE, { stdin: "21" });
  assert.deepEqual([lox.language, lox.run?.stdout, lox.run?.code], ["lox", "42\n", 0]);
  const assembly = await client.execute("assembly", "ICONST 10\nICONST 20\nIADD\nPRINT\nHALT");
  assert.equal(assembly.run?.output, "30\n");
  const failed = await client.execute("lox", "print;");
  assert.equal(
    failed.run?.stderr,
    `[line 1] Error at ';': Expect expression.\nHint: For an empty line, write print "";.\n`,
  );
  const generous = await client.execute("lox", "print 1;", {
    runTimeout: 1e9,
    runMemoryLimit: 1e12,
  });
  assert.equal(generous.run?.stdout, "1\n");
  const refused = await client.execute("lox", "", { runTimeout: -5 });
  assert.equal(refused.message, "run_timeout must be non-negative");
}

async function runsJobs(): Promise<void> {
  const body = { language: "lox", source: DOUBLE, stdin: "21", profile: true } as const;
  const { data: run } = await generatedClient().POST("/v1/run", { body });
  assert.equal(run?.stdout, "42\n");
  assert.equal(run.profile?.lines[0]?.instructions, run.stats.instructions);

  const staff = generatedClient(server.adminToken);
  const { data: accepted } = await staff.POST("/v1/jobs", { body });
  assert.ok(accepted);
  const { data: job } = await staff.GET("/v1/jobs/{id}", {
    params: { path: { id: accepted.id }, query: { wait: 60 } },
  });
  assert.equal(job?.result?.stdout, "42\n");
  assert.deepEqual(job.result.profile, run.profile);

  const { error } = await staff.POST("/v1/run", { body: { ...body, trace: { steps: 0 } } });
  assert.match(error?.detail ?? "", /trace\.steps/);
}

async function readsLimits(): Promise<void> {
  const { data: info } = await generatedClient().GET("/v1/info");
  assert.ok(info);
  assert.ok(info.limits.default.heap_bytes <= info.limits.ceiling.heap_bytes);
  assert.ok(info.gc.young_bytes > 0 && info.maximums.tests > 0);
  const { data: reply } = await generatedClient().POST("/api/v2/execute", {
    body: { language: "lox", version: "*", files: [{ content: "print 1;" }], args: [] },
  });
  assert.equal(reply?.run.stdout, "1\n");
}

async function judgesSubmissions(): Promise<void> {
  const program = { language: "lox", source: DOUBLE } as const;
  const tests = [
    { stdin: "2", expected: "4" },
    { stdin: "3", expected: "7" },
  ];
  const { data: judged } = await generatedClient().POST("/v1/judge", {
    body: { ...program, tests },
  });
  assert.deepEqual([judged?.verdict, judged?.score], ["wrong_answer", 1]);

  const staff = generatedClient(server.adminToken);
  const params = { path: { slug: "double" } };
  await staff.PUT("/v1/problems/{slug}", { params, body: { title: "Double", tests } });
  const { data: issued } = await staff.POST("/v1/tokens", {
    body: { name: "student", role: "student" },
  });
  const student = generatedClient(issued?.token);
  const { data: accepted } = await student.POST("/v1/problems/{slug}/submissions", {
    params,
    body: program,
  });
  assert.ok(accepted);
  const { data: submission } = await student.GET("/v1/submissions/{id}", {
    params: { path: { id: accepted.id }, query: { wait: 60 } },
  });
  assert.deepEqual([submission?.result?.verdict, submission?.result?.score], ["wrong_answer", 1]);
}

async function satisfiesPromtool(): Promise<void> {
  const check = (input: string) =>
    spawnSync(process.env.PROMTOOL ?? "promtool", ["check", "metrics"], {
      input,
      encoding: "utf8",
    });
  await generatedClient().POST("/v1/run", { body: { language: "lox", source: "print 1;" } });
  const { data: metrics = "" } = await generatedClient(server.adminToken).GET("/metrics", {
    parseAs: "text",
  });
  assert.match(metrics, /^stackyard_http_requests_total\{method="POST",route="\/v1\/run"/m);
  const { status, stdout, stderr } = check(metrics);
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: "", stderr: "" });
  assert.notEqual(check(metrics.replaceAll("jobs_total", "jobs")).status, 0);
}

void describe("other people's clients", () => {
  before(() => server.start());
  after(() => server.remove());
  void it("piston-client runs Lox and assembly", runsThroughPiston);
  void it("a client generated from openapi.yaml runs jobs", runsJobs);
  void it("a client generated from openapi.yaml reads limits", readsLimits);
  void it("a client generated from openapi.yaml judges submissions", judgesSubmissions);
  void it("promtool accepts the metrics", satisfiesPromtool);
});
