// Light and dark, the keyboard, and a phone.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { expectMatch, expectTexts, test } from "./support/harness";
import { button, linesOf, linkTo, outputLines, overhang, run, textbox } from "./support/page";

async function isDark(page: Page): Promise<boolean> {
  const color = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  return Number(/\d+/.exec(color)?.[0]) < 128;
}

test("access: the theme follows the system until the user chooses", async (session) => {
  assert.equal(await isDark(await session.open("", { colorScheme: "light" })), false);
  const page = await session.open("", { colorScheme: "dark" });
  assert.equal(await isDark(page), true);
  await button(page, "Dark theme").click();
  await page.reload();
  assert.equal(await isDark(page), false);
});

test("access: the keyboard reaches everything, and the editor lets it go", async (session) => {
  const page = await session.open(linkTo("print 1;"));
  await expectMatch(linesOf(page, "Bytecode"), /PRINT/);
  const visited: string[] = [];
  while (visited.at(-1) !== "Output" && visited.length < 30) {
    if (visited.at(-1) === "Source") await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
    visited.push(
      await page
        .locator(":focus")
        .evaluate((node) => node.ariaLabel ?? node.firstChild?.textContent ?? ""),
    );
    if (visited.at(-1) === "Run") {
      await page.keyboard.press("Enter");
      await expectTexts(page.locator(".run-status"), ["Finished"]);
    }
  }
  const wanted = [
    "Course",
    "Dark theme",
    "Run",
    "Language",
    "Examples",
    "Share",
    "Source",
    "Input",
    "Limits",
    "Output",
  ];
  assert.deepEqual(
    visited.filter((name) => wanted.includes(name)),
    wanted,
  );
  await expectTexts(outputLines(page), ["1"]);
  await page.keyboard.press("ArrowLeft");
  await expectTexts(page.getByRole("tab", { selected: true }), ["Step"]);
  await textbox(page, "Step number").waitFor();
});

test("access: on a phone every panel fits the screen", async (session) => {
  const page = await session.open("", {
    viewport: { width: 360, height: 740 },
    isMobile: true,
    hasTouch: true,
  });
  await run(page);
  await button(page, "Bytecode").tap();
  await expectMatch(linesOf(page, "Bytecode"), /CLASS Tree/);
  for (const [name, contents] of Object.entries({
    Output: ".ending dl",
    Cost: "table",
    Heap: "canvas",
    Step: ".machine",
  })) {
    await page.getByRole("tab", { name }).tap();
    const panel = page.getByRole("tabpanel", { name });
    await panel.locator(contents).first().waitFor();
    assert.equal(await overhang(page), 0, name);
    assert.equal(await panel.evaluate((node) => node.scrollWidth - node.clientWidth), 0, name);
  }
});
