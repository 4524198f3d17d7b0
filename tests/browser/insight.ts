// Cost and the heap.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { GcEvent, RunResult } from "../../client/playground/api/types";
import { eventually, expectMatch, expectTexts, test } from "./support/harness";
import { button, figure, linkTo, rowsOf, run, showTab, textbox, write } from "./support/page";

const count = (value: number) => value.toLocaleString("en");

test("cost: the gutter and the table show exact counts, until the text changes", async (session) => {
  const source = "CALL twice\nCALL twice\n; free\n.func twice 0\nICONST 2\nRET\n.end";
  const page = await session.open(linkTo(source, { language: "assembly" }));
  await run(page);
  await expectTexts(page.locator(".heat"), ["1", "1", "2", "2"]);
  await showTab(page, "Cost");
  await expectTexts(rowsOf(page, "Functions"), ["twice 2 4 66.7%", "script 1 2 33.3%"]);
  await write(page, "HALT");
  await expectTexts(page.locator(".heat"), []);
  await page.getByText("These results are out of date").waitFor();
});

test("cost: a long run is counted in part, and whole on request", async (session) => {
  const page = await session.open(
    linkTo('for (var i = 0; i < 2000; i = i + 1) repeat("x", 1000000);'),
  );
  await run(page);
  const total = await figure(page, "Instructions").innerText();
  await showTab(page, "Cost");
  await page.getByText("the costs of the first 25,000,000 instructions").waitFor();
  await button(page, "Count the whole run").click();
  await expectTexts(rowsOf(page, "Functions"), [`script 1 ${total} 100.0%`]);
});

const churn = (rounds: number) =>
  `var kept = [];\nfor (var i = 1; i < ${rounds}; i = i + 1) {\n  push(kept, [i]);\n  if (i % 30000 == 0) kept = [];\n}`;

/** For each chart, how many pixels have the colour that its key gives to that series. */
function paintedPixels(page: Page, series: string): Promise<number[]> {
  return page.locator(`figure:has(.key.${series})`).evaluateAll(
    (figures, name) =>
      figures.map((chart) => {
        const canvas = chart.querySelector("canvas") as HTMLCanvasElement;
        const { backgroundColor } = getComputedStyle(
          chart.querySelector(`.key.${name}`) as Element,
          "::before",
        );
        const color = (backgroundColor.match(/\d+/g) ?? []).map(Number);
        const pixels =
          canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
        let found = 0;
        for (let at = 0; at < pixels.length; at += 4) {
          found += Number(
            color.every((part, index) => Math.abs(part - (pixels[at + index] ?? 0)) < 12),
          );
        }
        return found;
      }),
    series,
  );
}

test("heap: the timeline shows each collection, and follows the settings", async (session) => {
  const source = churn(200_000);
  const page = await session.open(linkTo(source));
  const expected = (gc: object) =>
    session.server.ask<RunResult & { gc: { events: GcEvent[] } }>("POST", "v1/run", {
      language: "lox",
      source,
      gc: { ...gc, events: true },
    });
  await showTab(page, "Heap");
  await run(page);
  const usual = await expected({});
  await expectTexts(figure(page, "Minor"), [count(usual.gc.minor_collections)]);
  await expectTexts(figure(page, "Major"), [count(usual.gc.major_collections)]);
  for (const series of ["young", "old", "minor", "major"]) {
    await eventually(async () =>
      assert.ok(((await paintedPixels(page, series))[0] ?? 0) > 0, series),
    );
  }

  await page.getByLabel("Nursery size").selectOption({ label: "64 KiB" });
  await page.getByLabel("Promote after").selectOption({ label: "1 collection" });
  const { gc } = await expected({ young_bytes: 65536, promote_age: 1 });
  assert.ok(gc.minor_collections > usual.gc.minor_collections);
  await expectTexts(figure(page, "Minor"), [count(gc.minor_collections)]);
  await expectTexts(figure(page, "Promoted").first(), [count(gc.promoted_objects)]);

  await page.getByRole("slider", { name: "Collection" }).press("ArrowRight");
  const second = gc.events[1];
  assert.ok(second);
  await page.getByText(`Collection 2 of ${count(gc.events.length)}`).waitFor();
  await expectTexts(figure(page, "Promoted").last(), [count(second.promoted_objects)]);
  await button(page, "Go to the allocation").click();
  await expectMatch(page.locator(".source .line-current"), /push\(kept/);
  assert.equal(await textbox(page, "Step number").inputValue(), count(second.instruction - 1));
});

test("heap: the most collections that a reply can hold are drawn, and said to be cut", async (session) => {
  const { maximums } = await session.server.ask<{ maximums: { gc_events: number } }>(
    "GET",
    "v1/info",
  );
  const most = count(maximums.gc_events);
  const page = await session.open(
    linkTo("for (var i = 0; i < 2000000; i = i + 1) [i];", { gc: { young_bytes: 1024 } }),
  );
  await showTab(page, "Heap");
  await run(page);
  await page.getByText(`The charts show the first ${most} collections`).waitFor();
  await page.locator(".u-over").first().click();
  const middle = Number(await page.getByRole("slider", { name: "Collection" }).inputValue());
  assert.ok(Math.abs(middle / maximums.gc_events - 0.5) < 0.05, `chose ${middle}`);
  await page.getByRole("slider", { name: "Collection" }).press("End");
  await page.getByText(`Collection ${most} of ${most}`).waitFor();
});
