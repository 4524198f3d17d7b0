// Times the page where it has most to do. Each figure is the median of five tries.
import type { Page } from "playwright-core";
import { launchBrowser } from "./support/browser";
import { expectMatch, Session } from "./support/harness";
import { goToStep, linkTo, run, showTab } from "./support/page";
import { Server } from "./support/server";

interface Scene {
  link: string;
  prepare?: (page: Page) => Promise<void>;
  act: (page: Page) => Promise<void>;
}

const scenes: Record<string, Scene> = {
  "Open step 10,000,000": {
    link: "#example=trees",
    async prepare(page) {
      await run(page);
      await showTab(page, "Step");
      await page.locator(".heat").first().waitFor();
    },
    async act(page) {
      await goToStep(page, "10000000");
      await expectMatch(page.locator(".tail"), /Felling/);
    },
  },
  "1 MiB of output in 524,288 lines": {
    link: linkTo("for (var i = 0; i < 524288; i = i + 1) print 1;"),
    act: run,
  },
  "1 MiB of output in one line": { link: linkTo('write(repeat("x ", 524288));'), act: run },
  "1 MiB of NUL bytes": {
    link: linkTo("while (true) write(chr(0));"),
    act: (page) => run(page, "Output limit"),
  },
  "1 MiB of output, streams alternating": {
    link: linkTo("for (var i = 0; i < 262144; i = i + 1) { print 1; eprint(2); }"),
    act: run,
  },
  "The most collections in a reply": {
    link: linkTo("for (var i = 0; i < 2000000; i = i + 1) [i];", { gc: { young_bytes: 1024 } }),
    prepare: (page) => showTab(page, "Heap"),
    act: run,
  },
};

async function measure(session: Session, { link, prepare, act }: Scene) {
  const page = await session.open(link);
  await expectMatch(page.locator(".listing header"), /instructions/);
  await prepare?.(page);
  const watch = await page.evaluateHandle(() => {
    const state = { last: performance.now(), longest: 0 };
    setInterval(() => {
      state.longest = Math.max(state.longest, performance.now() - state.last);
      state.last = performance.now();
    }, 4);
    return state;
  });
  const start = performance.now();
  await act(page);
  const elapsed = performance.now() - start;
  await page.waitForTimeout(300);
  const { longest } = await watch.jsonValue();
  await page.close();
  return { elapsed, longest };
}

async function main(): Promise<void> {
  const browser = await launchBrowser();
  const server = await new Server().start();
  const median = (times: number[]) => `${Math.round(times.sort((a, b) => a - b)[2] ?? NaN)} ms`;
  try {
    console.log("| Playground | Until shown | Longest freeze |\n|---|--:|--:|");
    for (const [name, scene] of Object.entries(scenes)) {
      const tries = [];
      while (tries.length < 5) tries.push(await measure(new Session(browser, server), scene));
      console.log(
        `| ${name} | ${median(tries.map((each) => each.elapsed))} | ${median(tries.map((each) => each.longest))} |`,
      );
    }
  } finally {
    await browser.close();
    await server.remove();
  }
}

void main();
