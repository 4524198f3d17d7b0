import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Program } from "../../client/playground/api/types";
import { expectMatch, expectTexts, test } from "./support/harness";
import {
  button,
  expectSource,
  follow,
  linesOf,
  linkTo,
  outputLines,
  run,
  showTab,
  textbox,
  write,
} from "./support/page";

test("sharing: a link carries the program, its input and its settings", async (session) => {
  const program = {
    language: "assembly",
    stdin: "héllo 😀",
    seed: 7,
    limits: { instructions: 99 },
    gc: { young_bytes: 5000 },
  } as const;
  const author = await session.open(linkTo("HALT", program), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await expectSource(author, "HALT");
  await write(author, "CALL_BUILTIN readLine 0\nPRINT");
  await button(author, "Share").click();
  const link = await textbox(author, "Share link").inputValue();
  assert.match(link, /\/#v1=[\w-]+$/);
  assert.equal(await author.evaluate(() => navigator.clipboard.readText()), link);

  const reader = await session.open(new URL(link).hash);
  await run(reader);
  await expectTexts(outputLines(reader), ["héllo 😀"]);
  await reader.locator("summary", { hasText: "Limits" }).click();
  assert.equal(await textbox(reader, "Instructions").inputValue(), "99");
  assert.equal(await textbox(reader, "Random seed").inputValue(), "7");
  await showTab(reader, "Heap");
  assert.equal(await reader.getByLabel("Nursery size").inputValue(), "5000");
});

test("sharing: the manual's example of a link opens and runs", async (session) => {
  const example = /```json\n([^]*?)```/.exec(
    readFileSync("docs/student/playground.md", "utf8"),
  )?.[1];
  const page = await session.open(linkTo("", JSON.parse(example ?? "") as Program));
  await run(page);
  await expectTexts(outputLines(page), ["hello"]);
});

test("sharing: the draft survives a reload, a link and an example", async (session) => {
  const page = await session.open();
  await write(page, 'print "mine";');
  await page.reload();
  await expectSource(page, 'print "mine";');

  await follow(page, linkTo('print "theirs";'));
  await expectSource(page, 'print "theirs";');
  await write(page, 'print "theirs, changed";');
  await page.reload();
  await expectSource(page, 'print "theirs, changed";');
  await button(page, "Back to my draft").click();
  await expectSource(page, 'print "mine";');

  await page.getByLabel("Examples").selectOption({ label: "Countdown" });
  await expectMatch(linesOf(page, "Source"), /Counts down/);
  await page.evaluate(() => history.back());
  await expectSource(page, 'print "mine";');

  await follow(page, linkTo('print "better";'));
  await button(page, "Replace my draft with this").click();
  await page.goto(session.server.url);
  await expectSource(page, 'print "better";');
});

test("sharing: a link that cannot be read says why, and leaves the draft", async (session) => {
  const page = await session.open();
  await write(page, 'print "mine";');
  for (const [link, complaint] of [
    [linkTo("print 1;").slice(0, -9), /damaged/],
    ["#v2=abcd", /another version/],
    [linkTo(" ".repeat(17 << 20)), /too large/],
  ] as const) {
    await follow(page, link);
    await expectMatch(page.getByRole("alert"), complaint);
    await expectSource(page, 'print "mine";');
  }
});

test("sharing: a browser with no room for the draft says so", async (session) => {
  const page = await session.open();
  await page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(String(key), "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await write(page, "print 1;");
  await page.getByText("a reload would lose your changes").waitFor();
  await run(page);
});
