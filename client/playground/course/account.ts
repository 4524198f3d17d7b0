// Signing in, and signing out without losing work or leaving it in the browser.
import { ask, explain } from "../api/client";
import { sessionSignal, signIn, signOut, wasTokenRefused } from "../api/session";
import { badge, button, download, element, field, fill, notice } from "../support/dom";
import { formatTime } from "../support/format";
import { isStaff } from "./parts";
import { hasStatus } from "./requests";
import type { Person } from "./types";
import { forgetUnsent, listUnsent, sendUnsent } from "./unsent";

const refusedToken = "The server does not know this token. It may have been replaced or revoked.";

async function checkAndSignIn(token: string, remember: boolean): Promise<void> {
  if (!/^[!-~]+$/.test(token))
    throw new Error("That is not a token: a token has no spaces or accents.");
  await ask("v1/me", { headers: { Authorization: `Bearer ${token}` } });
  signIn(token, remember);
}

export function signInForm(): HTMLElement {
  const token = element("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  const remember = element("input", { type: "checkbox" });
  const failure = element("div.failure", {}, wasTokenRefused() && notice("bad", refusedToken));
  const form = element(
    "form.pane.sign-in",
    {},
    element("h2", {}, "Sign in to your course"),
    element("p.quiet", {}, "Paste the token that your instructor gave you."),
    field("Token", token),
    element("label.row", {}, remember, "Stay signed in on this device"),
    failure,
    element("button.primary", {}, "Sign in"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    checkAndSignIn(token.value.trim(), remember.checked).catch((error: unknown) => {
      fill(failure, notice("bad", hasStatus(error, 401) ? refusedToken : explain(error)));
    });
  };
  return form;
}

function downloadUnsent(person: Person): void {
  const texts = listUnsent(person).map(
    ({ slug, savedAt, program }) => `==== ${slug}, ${formatTime(savedAt)}\n${program.source}\n`,
  );
  download("unsaved-work.txt", new Blob([texts.join("\n")]));
}

export class Account {
  /** Who is signed in, for the page's frame to show. */
  readonly node = element("div.account");
  /** Where signing out reports work that it could not save. */
  readonly warning = element("div.sign-out-warning");

  /** The person is undefined while the server has not said whose token it is. */
  show(person: Person | undefined): void {
    const leave = () => (person ? this.saveAndSignOut(person) : signOut());
    fill(
      this.node,
      person && element("bdi", {}, person.full_name ?? person.name),
      person && isStaff(person) && badge(person.role, "neutral"),
      button("Sign out", leave, "link"),
    );
  }

  clear(): void {
    fill(this.node);
    fill(this.warning);
  }

  private async saveAndSignOut(person: Person): Promise<void> {
    const session = sessionSignal();
    const finish = () => {
      signOut();
      forgetUnsent(person);
    };
    fill(this.warning, notice("neutral", "Saving your work before signing out…"));
    const failure = await sendUnsent(person).then(() => "", explain);
    if (session.aborted) return;
    if (listUnsent(person).length === 0) {
      finish();
      return;
    }
    const question = notice(
      "bad",
      `You are still signed in, because some of your work is not on the server yet. ${failure}`,
      button("Try again", () => this.saveAndSignOut(person)),
      button("Download it and sign out", () => {
        downloadUnsent(person);
        finish();
      }),
      button("Stay signed in", () => fill(this.warning)),
    );
    fill(this.warning, question);
  }
}
