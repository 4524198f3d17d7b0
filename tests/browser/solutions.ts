// A student's unsubmitted work: it is never lost, and never left behind for the next person.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  comeBack,
  expectSaved,
  expectSubmitBar,
  openProblem,
  right,
  startCourse,
  submit,
  wrong,
} from "./support/course";
import { eventually, expectMatch, expectTexts, test } from "./support/harness";
import {
  button,
  download,
  expectSource,
  linesOf,
  outputLines,
  restoreVersion,
  run,
  secondTab,
  signIn,
  textbox,
  write,
} from "./support/page";

const secret = "print readNumber() + 2; // zebra";

/** All that the next person could find in this tab: its text, its address and the storage. */
const traces = (page: Page) =>
  page.evaluate(() =>
    JSON.stringify([document.body.textContent, location.href, localStorage, sessionStorage]),
  );

async function signOut(page: Page): Promise<void> {
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
}

async function debugFailedSample(page: Page): Promise<void> {
  await button(page, "Run samples").click();
  await button(page, "Step through this in the playground").click();
  await page.getByText("This is your solution").waitFor();
}

test("solutions: signing out leaves nothing in any tab, and loses nothing", async (session) => {
  const { ada } = await startCourse(session);
  const page = await openProblem(session, ada.token);
  await write(page, "var zebra;");
  await write(page, secret);
  await debugFailedSample(page);
  assert.equal(new URL(page.url()).hash, "#debug/double/2");
  await run(page);
  const other = await secondTab(page);
  await signIn(other, ada.token);
  await expectSource(other, secret);

  await page.getByRole("link", { name: "Course" }).click();
  await signOut(page);
  await button(other, "Sign in").waitFor();
  // The entry before this one is the debugging session's.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(undefined), { once: true });
        history.back();
      }),
  );
  await button(page, "Sign in").waitFor();
  await page.getByRole("link", { name: "Playground" }).click();
  await expectMatch(linesOf(page, "Source"), /class Tree/);
  for (const tab of [page, other])
    assert.doesNotMatch(await traces(tab), /zebra|readNumber\(\) \+|sy_/);

  const elsewhere = await openProblem(session, ada.token);
  await expectSource(elsewhere, secret);
  await restoreVersion(elsewhere, "var zebra;");
  await expectSource(elsewhere, "var zebra;");
});

test("solutions: a fix made while debugging is what gets submitted", async (session) => {
  const { ada } = await startCourse(session);
  const page = await openProblem(session, ada.token);
  await write(page, wrong);
  await debugFailedSample(page);
  await write(page, right);
  await page.reload();
  await expectSource(page, right);
  await run(page);
  await expectTexts(outputLines(page), ["10"]);
  await button(page, "Back to the problem").click();
  await button(page, "Submit").click();
  await expectSubmitBar(page, /Attempt 1: Accepted/);
});

test("solutions: tabs share one text, and another device's is kept", async (session) => {
  const { ada } = await startCourse(session);
  const first = await openProblem(session, ada.token);
  const second = await secondTab(first);
  await signIn(second, ada.token);
  await textbox(second, "Source").waitFor();
  await write(first, "print 1;");
  await expectSource(second, "print 1;");
  await expectSaved(first);

  const device = await openProblem(session, ada.token);
  await write(device, "var newer;");
  await expectSaved(device);
  await comeBack(first);
  await expectSource(first, "var newer;");

  // This browser cannot hear of the next change until it has made one of its own.
  await first.context().route("**/drafts", (route) => route.abort());
  await write(device, "var newest;");
  await expectSaved(device);
  await write(first, "var stale;");
  await first.getByText("only in this browser").waitFor();
  await second.close();
  await first.context().unrouteAll();
  await comeBack(first);
  await first.getByText("also changed somewhere else").waitFor();
  await restoreVersion(first, "var newest;");
  await expectSource(first, "var newest;");
});

test("solutions: work outlasts a new name and a revoked token", async (session) => {
  const { ada, asAdmin, enrol } = await startCourse(session);
  const page = await openProblem(session, ada.token);
  await asAdmin("PATCH", `v1/people/${ada.id}`, { name: "augusta" });
  await submit(page, wrong, /Attempt 1: Wrong/);
  await expectSaved(page);
  await page.route("**/{drafts,compile}", (route) => route.abort());
  await write(page, right);
  await asAdmin("DELETE", `v1/tokens/${ada.id}`);
  await comeBack(page);
  await expectMatch(page.getByRole("alert"), /replaced or revoked/);
  await page.unrouteAll();
  await signIn(page, (await enrol("augusta", "student")).token);
  await expectSource(page, right);
  await expectSaved(page);
});

test("solutions: signing out with the server down offers the work as a file", async (session) => {
  const { ada } = await startCourse(session);
  const page = await openProblem(session, ada.token);
  await session.server.kill();
  await write(page, secret);
  await button(page, "Sign out").click();
  await expectMatch(page.getByRole("alert"), /still signed in/);
  assert.match((await download(page, "Download it and sign out")).text, /double[^]*zebra/);
  await button(page, "Sign in").waitFor();
  assert.doesNotMatch(await traces(page), /zebra/);
});

test("solutions: one that release 0.1.0 stored moves to the server", async (session) => {
  const { ada } = await startCourse(session);
  const page = await session.open("#course/double");
  const storeOld = (source: string) =>
    page.evaluate(
      ([token, text]) => {
        sessionStorage.setItem("stackyard.token", JSON.stringify(token));
        localStorage.setItem(
          "stackyard.solution.ada.double",
          JSON.stringify({ language: "lox", source: text }),
        );
      },
      [ada.token, source],
    );
  await storeOld(secret);
  await page.reload();
  await expectSource(page, secret);
  await storeOld("var older;");
  await page.reload();
  await expectSource(page, secret);
  await eventually(async () => {
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /zebra|older/);
  });
  await restoreVersion(page, "var older;");
  await expectSource(page, "var older;");
});
