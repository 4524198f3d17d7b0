// A course with one problem and one student, and the steps that its tests share.
import type { BrowserContextOptions, Page } from "playwright-core";
import { expectMatch, type Session } from "./harness";
import { button, signIn, textbox, write } from "./page";

export const right = "print readNumber() * 2;";
export const wrong = "print readNumber() + 2;";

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

export async function startCourse(session: Session, changes: object = {}, ...options: string[]) {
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
  const changeProblem = (more: object) =>
    asAdmin("PUT", "v1/problems/double", { ...problem, ...changes, ...more });
  const countSubmissions = async () =>
    (await asAdmin<{ submissions: object[] }>("GET", "v1/submissions")).submissions.length;
  return {
    asAdmin,
    changeProblem,
    countSubmissions,
    enrol,
    handIn,
    ada: await enrol("ada", "student", "Ada <b>L</b>"),
  };
}

export async function openProblem(
  session: Session,
  token: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const page = await session.open("#course/double", options);
  await signIn(page, token);
  await textbox(page, "Source").waitFor();
  return page;
}

/** Waits for these words in the strip under the Submit button. */
export const expectSubmitBar = (page: Page, words: RegExp) =>
  expectMatch(page.locator(".submit-bar"), words);

export async function submit(page: Page, source: string, outcome: RegExp): Promise<void> {
  await write(page, source);
  await button(page, "Submit").click();
  await expectSubmitBar(page, outcome);
}

export const expectSaved = (page: Page) => page.getByText("Draft saved").waitFor();

/** The page asks the server again when its window gets the focus. */
export const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));
