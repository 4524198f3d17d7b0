import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expectMatch, expectTexts, type Session, test } from "./support/harness";
import {
  button,
  figure,
  itemsOf,
  linesOf,
  outputLines,
  overhang,
  rowsOf,
  run,
  showTab,
  signIn,
  write,
} from "./support/page";

const right = "print readNumber() * 2;";
const wrong = "print readNumber() + 2;";

const problem = {
  title: "Double <i>it</i>",
  statement: "Print **twice** the number.",
  max_attempts: 3,
  tests: [
    { name: "two", stdin: "2\n", expected: "4\n" },
    { name: "five", stdin: "5\n", expected: "10\n" },
    { name: "secret", stdin: "123456\n", expected: "246912\n", hidden: true, points: 2 },
  ],
};

async function startCourse(session: Session, changes: object = {}, ...options: string[]) {
  const server = await session.useServer(...options);
  const asAdmin = <Reply>(method: string, path: string, body?: object) =>
    server.ask<Reply>(method, path, body, server.adminToken);
  const enrol = (name: string, role: string, full_name?: string) =>
    asAdmin<{ id: string; token: string }>("POST", "v1/tokens", { name, role, full_name });
  await asAdmin("PUT", "v1/problems/double", { ...problem, ...changes });
  const handIn = async (token: string, source: string) => {
    const { id } = await server.ask<{ id: string }>(
      "POST",
      "v1/problems/double/submissions",
      { language: "lox", source },
      token,
    );
    await server.ask("GET", `v1/submissions/${id}?wait=60`, undefined, token);
  };
  return { asAdmin, enrol, handIn, ada: await enrol("ada", "student", "Ada <b>L</b>") };
}

async function openProblem(session: Session, token: string): Promise<Page> {
  const page = await session.open("#course/double");
  await signIn(page, token);
  return page;
}

async function submit(page: Page, source: string, outcome: RegExp): Promise<void> {
  await write(page, source);
  await button(page, "Submit").click();
  await expectMatch(page.locator(".headline, [role=alert]"), outcome);
}

test("course: signing in takes a live token, and signing out forgets it", async (session) => {
  const { ada, asAdmin } = await startCourse(session, {}, "--require-token");
  const page = await session.open();
  await run(page, "No result");
  await expectMatch(page.getByRole("alert"), /Sign in under Course/);
  await page.getByRole("link", { name: "Course" }).click();
  await page.getByLabel("Token").fill("sy_wrong");
  await button(page, "Sign in").click();
  await expectMatch(page.getByRole("alert"), /does not know this token/);
  await signIn(page, ` ${ada.token} `);
  await expectTexts(rowsOf(page, "Problems"), ["Double <i>it</i> Open – 0 of 3 4"]);
  await page.getByRole("link", { name: "Playground" }).click();
  await run(page);

  const stored = () =>
    page.evaluate(() =>
      [localStorage, sessionStorage].map((storage) => storage.getItem("stackyard.token") !== null),
    );
  assert.deepEqual(await stored(), [false, true]);
  await page.getByRole("link", { name: "Course" }).click();
  await button(page, "Sign out").click();
  assert.deepEqual(await stored(), [false, false]);

  await page.getByLabel("Stay signed in").check();
  await signIn(page, ada.token);
  assert.deepEqual(await stored(), [true, false]);
  await asAdmin("DELETE", `v1/tokens/${ada.id}`);
  await page.reload();
  await expectMatch(page.getByRole("alert"), /replaced or revoked/);
});

test("course: a statement is Markdown, and markup in it stays text", async (session) => {
  const statement = [
    "# Task\n\nPrint **twice** `a < b` &amp; see [the rules](https://example.org/rules).",
    "<script>alert(1)</script> <img src=x onerror=alert(1)>",
    "[bad](javascript:alert(1)) ![picture](https://example.org/picture.png)",
    "| n | 2n |\n|---|--:|\n| 1 | 2 |",
  ].join("\n\n");
  const { ada } = await startCourse(session, { statement });
  const page = await openProblem(session, ada.token);
  const text = page.locator(".markdown");
  await expectTexts(text.locator("h1, strong, code, td"), ["Task", "twice", "a < b", "1", "2"]);
  await expectTexts(text.locator("p"), [
    "Print twice a < b & see the rules.",
    "<script>alert(1)</script> <img src=x onerror=alert(1)>",
    "[bad](javascript:alert(1)) picture",
  ]);
  await expectTexts(text.getByRole("link"), ["the rules", "picture"]);
  await expectTexts(page.locator(".page-heading h2, .account bdi"), [
    "Ada <b>L</b>",
    "Double <i>it</i>",
  ]);
  assert.equal(await text.locator("script, img").count(), 0);
});

test("course: a student runs samples, submits, and sees history and the leaderboard", async (session) => {
  const { ada, enrol, handIn } = await startCourse(session);
  await handIn((await enrol("bob", "student")).token, wrong);
  const page = await openProblem(session, ada.token);
  await expectTexts(page.locator(".excerpt pre"), ["2", "4", "5", "10"]);
  await write(page, wrong);
  await page.keyboard.press("Control+Enter");
  await expectMatch(page.locator(".headline"), /Wrong answer\s+1 of 2 samples passed/);
  await expectMatch(itemsOf(page, "Tests").nth(1), /five[^]*Output\s+7/);

  await submit(page, wrong, /Wrong answer\s+1 \/ 4/);
  await expectTexts(itemsOf(page, "Tests").last(), ["secret hidden Wrong answer 0"]);
  await submit(page, right, /Accepted\s+4 \/ 4/);
  await showTab(page, "Statement");
  await expectTexts(figure(page, "Attempts used"), ["2 of 3"]);
  await showTab(page, "Leaderboard");
  await expectMatch(
    rowsOf(page, "Leaderboard"),
    /^1\s+Ada <b>L<\/b>\s+You\s+4 \/ 4[^]*\n2\s+A classmate\s+1 \/ 4/,
  );
  assert.equal(await page.getByRole("tab", { name: "Class" }).count(), 0);

  await page.reload();
  await expectTexts(linesOf(page, "Source"), [right]);
  await showTab(page, "History");
  await expectMatch(rowsOf(page, "History"), /^Attempt 2[^]*Accepted[^]*Attempt 1[^]*Wrong answer/);
  await button(page, "Attempt 1").click();
  await page.getByText("Submitted source").click();
  await button(page, "Put it in the editor").click();
  await expectTexts(linesOf(page, "Source"), [wrong]);
  await submit(page, "print (;", /Compile error/);
  await submit(page, right, /attempts/);
});

test("course: a submission whose reply is lost is not counted twice", async (session) => {
  const { ada } = await startCourse(session);
  const page = await openProblem(session, ada.token);
  await page.route(
    "**/double/submissions",
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
  await submit(page, right, /cannot be reached/);
  await submit(page, right, /Accepted[^]*Attempt 1 /);
});

test("course: samples keep their groups' settings, and open in the playground", async (session) => {
  const checker = { mode: "program", language: "lox", source: 'print "accepted";' };
  const { ada } = await startCourse(session, {
    groups: [
      { name: "loose", checker: { mode: "tokens", float_tolerance: 0.5 } },
      { name: "own", checker },
    ],
    tests: [
      { name: "near", group: "loose", stdin: "2", expected: "4.1" },
      { name: "any", group: "own", stdin: "21", expected: "one of many" },
    ],
  });
  const page = await openProblem(session, ada.token);
  await write(page, right);
  await button(page, "Run samples").click();
  await expectTexts(itemsOf(page, "Tests").locator(".badge"), ["Accepted", "Not checked"]);
  await button(page, "Step through this in the playground").click();
  await page.getByText("Your own draft is kept").waitFor();
  await run(page);
  await expectTexts(outputLines(page), ["42"]);
});

test("course: an instructor sees the class, and downloads the gradebook", async (session) => {
  const { ada, enrol, handIn } = await startCourse(session);
  await enrol("bob", "student", "Bob Gödel");
  await handIn(ada.token, wrong);
  const page = await openProblem(session, (await enrol("grace", "instructor")).token);
  await expectTexts(page.locator(".excerpt pre"), ["2", "4", "5", "10"]);
  await showTab(page, "Class");
  await expectTexts(rowsOf(page, "Class results"), [
    "ada Ada <b>L</b> Wrong answer 1 1 / 4",
    "bob Bob Gödel Missing 0 0 / 4",
  ]);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download gradebook").click(),
  ]);
  assert.equal(download.suggestedFilename(), "double-gradebook.csv");
  assert.match(
    readFileSync(await download.path(), "utf8"),
    /^\uFEFFstudent,.*\r?\n"?ada"?,.*\r?\n"?bob"?,/,
  );

  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await overhang(page), 0);
  await button(page, "ada").click();
  await itemsOf(page, "Tests").last().click();
  await expectMatch(itemsOf(page, "Tests").last(), /123458/);
});
