// The playground's drafts: nothing that the user does may destroy text without a way back.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { expectMatch, expectTexts, test } from "./support/harness";
import {
  button,
  expectSource,
  follow,
  linesOf,
  linkTo,
  restoreVersion,
  secondTab,
  textbox,
  write,
} from "./support/page";

const chooseExample = (page: Page, label: string) =>
  page.getByLabel("Examples").selectOption({ label });

test("drafts: two tabs show one draft, and what either replaced can be restored", async (session) => {
  const first = await session.open();
  await write(first, "print 1;");
  const second = await secondTab(first);
  await write(second, "var newer;");
  await expectSource(first, "var newer;");
  await textbox(first, "Source").press("End");
  await first.keyboard.type(" // x");
  await expectSource(second, "var newer; // x");
  await second.reload();
  await restoreVersion(second, "print 1;");
  await expectSource(first, "print 1;");
  await restoreVersion(first, "// x");
  await expectSource(second, "var newer; // x");
});

test("drafts: a write that this tab has not heard of yet is kept", async (session) => {
  const page = await session.open();
  await write(page, "print 1;");
  // A tab gets no storage event for its own writes, so to the page this one is still on its way.
  await page.evaluate(() =>
    localStorage.setItem("stackyard.draft", '{"language": "lox", "source": "print 2;"}'),
  );
  await page.keyboard.type(" ");
  await restoreVersion(page, "print 2;");
  await expectSource(page, "print 2;");
});

test("drafts: changes to an example or a link outlast other choices and the tab", async (session) => {
  const page = await session.open(linkTo('print "theirs";'));
  await expectSource(page, 'print "theirs";');
  await write(page, 'print "link, changed";');
  await chooseExample(page, "Closures");
  await write(page, 'print "mine";');
  await chooseExample(page, "Classes");
  await write(page, 'print "example, changed";');
  await chooseExample(page, "Classes");
  await page.getByText("with the changes that you made").waitFor();
  await expectSource(page, 'print "example, changed";');

  const later = await secondTab(page);
  await page.close();
  await button(later, "Show the original").click();
  await expectMatch(linesOf(later, "Source"), /class /);
  await button(later, "Undo").click();
  await expectSource(later, 'print "example, changed";');
  await restoreVersion(later, "link, changed");
  await expectSource(later, 'print "link, changed";');
  await button(later, "Back to my draft").click();
  await expectSource(later, 'print "mine";');
});

test("drafts: replacing the draft can be undone, at once or after a reload", async (session) => {
  const page = await session.open();
  await write(page, 'print "mine";');
  const replace = async () => {
    await follow(page, linkTo('print "theirs";'));
    await button(page, "Replace my draft with this").click();
  };
  await replace();
  await button(page, "Undo").click();
  await expectSource(page, 'print "mine";');
  await replace();
  await page.reload();
  await expectSource(page, 'print "theirs";');
  await restoreVersion(page, "mine");
  await expectSource(page, 'print "mine";');

  await button(page, "Versions").click();
  page.once("dialog", (question) => void question.accept());
  await button(page, "Delete all earlier versions").click();
  await button(page, "Versions").click();
  await page.getByText("No earlier versions").waitFor();
});

test("drafts: the history drops its oldest versions to stay within its room", async (session) => {
  const page = await session.open();
  await page.evaluate(() => {
    for (const savedAt of [1e12, 1e12 + 1, 1e12 + 2]) {
      const program = { language: "lox", source: `// ${savedAt % 10}\n${"x".repeat(900_000)}` };
      const version = JSON.stringify({ draft: "", program, savedAt });
      localStorage.setItem(`stackyard.version.${savedAt}.a`, version);
    }
  });
  await write(page, "print 1;");
  await write(page, "var other;");
  await button(page, "Versions").click();
  await expectTexts(page.getByRole("dialog").locator("code"), ["print 1;", "// 2", "// 1"]);
});

test("drafts: what release 0.1.0 stored still opens", async (session) => {
  const page = await session.open();
  await page.evaluate(() => {
    const program = (source: string) =>
      JSON.stringify({ language: "lox", source, stdin: "7", limits: { call_depth: 9 }, gc: {} });
    localStorage.setItem("stackyard.draft", program("print 1;"));
    sessionStorage.setItem("stackyard.program.", program("print 2;"));
    sessionStorage.setItem("stackyard.program.example=primes", program("print 3;"));
  });
  await page.reload();
  await expectSource(page, "print 1;");
  assert.equal(await textbox(page, "Standard input").inputValue(), "7");
  await restoreVersion(page, "print 2;");
  await expectSource(page, "print 2;");
  await chooseExample(page, "Sieve of Eratosthenes");
  await expectSource(page, "print 3;");
});

test("drafts: another language replaces an untouched example, and keeps other text", async (session) => {
  const page = await session.open();
  await page.getByLabel("Language").selectOption("assembly");
  await expectMatch(linesOf(page, "Source"), /Counts down/);
  await page.getByLabel("Language").selectOption("lox");
  await expectMatch(linesOf(page, "Source"), /class Tree/);
  await write(page, "HALT");
  await page.getByLabel("Language").selectOption("assembly");
  await page.reload();
  await expectSource(page, "HALT");
  assert.equal(await page.getByLabel("Language").inputValue(), "assembly");
});
