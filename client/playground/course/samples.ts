// A problem's samples are its tests that are not hidden. Running them stores nothing.
import { ask } from "../api/client";
import type { Code, JudgeResult, Problem, Settings, Test } from "./types";

/** The limits that these settings themselves give to a language. */
export function limitsFor({ limits, language_limits }: Settings, language = "") {
  return { ...limits, ...language_limits?.[language] };
}

/** Gives each sample the settings that it inherits, so that it can be judged without its groups. */
export function samplesOf(problem: Problem, language?: string): Test[] {
  const groups = new Map(problem.groups?.map((group) => [group.name, group]));
  const resolve = (own: Settings): Settings => {
    const group = groups.get(own.group ?? "");
    const inherited = group ? resolve(group) : { ...problem, limits: limitsFor(problem, language) };
    return {
      limits: { ...inherited.limits, ...limitsFor(own, language) },
      checker: own.checker?.mode ? own.checker : { ...inherited.checker, ...own.checker },
      hidden: own.hidden ?? inherited.hidden,
    };
  };
  return problem.tests
    .map((test) => {
      const { name, stdin, stdin_base64, expected, expected_base64 } = test;
      return { name, stdin, stdin_base64, expected, expected_base64, ...resolve(test) };
    })
    .filter((test) => !test.hidden);
}

/** Students are not given a checker that is a program. */
function hasSecretChecker({ checker }: Test): boolean {
  return checker?.mode === "program" && (checker.source ?? checker.source_base64) === undefined;
}

export async function runSamples(
  problem: Problem,
  { language, source }: Code,
  signal: AbortSignal,
): Promise<JudgeResult> {
  const { seed, max_source_bytes, include } = problem;
  const samples = samplesOf(problem, language);
  const tests = samples.map((test) =>
    hasSecretChecker(test) ? { ...test, checker: undefined } : test,
  );
  const result = await ask<JudgeResult>("v1/judge", {
    body: { language, source, seed, max_source_bytes, include, tests },
    signal,
  });
  for (const [index, test] of result.tests.entries()) {
    if (test.verdict !== "wrong_answer" || !hasSecretChecker(samples[index] ?? {})) continue;
    test.verdict = "not_checked";
    test.feedback =
      "This is not the sample's output, but other answers may be right too. Only a submission is seen by this problem's checker.";
  }
  if (result.verdict === "wrong_answer") {
    result.verdict =
      result.tests.find((test) => test.verdict !== "accepted")?.verdict ?? result.verdict;
  }
  return result;
}
