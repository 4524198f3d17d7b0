// The parts of openapi.yaml that the course view uses.
import type { Language, Limits, ProgramError, Stats } from "../api/types";

export interface Person {
  name: string;
  role: "student" | "instructor" | "admin";
  full_name?: string;
}

/** A test takes each of these from itself, else from its groups, else from the problem. */
export interface Settings {
  limits?: Partial<Limits>;
  checker?: { mode?: string; source?: string; source_base64?: string };
  hidden?: boolean;
  group?: string;
}

export interface Test extends Settings {
  name?: string;
  stdin?: string;
  stdin_base64?: string;
  expected?: string;
  expected_base64?: string;
}

export interface ProblemSummary {
  slug: string;
  title: string;
  state: "upcoming" | "open" | "late" | "closed";
  max_score: number;
  test_count: number;
  hidden_test_count: number;
  attempts: number;
  max_attempts?: number;
  opens_at?: string;
  due_at?: string;
  closes_at?: string;
  late?: { penalty?: number; penalty_per_day?: number };
  counting?: "best" | "last";
  languages?: string[];
  leaderboard?: boolean;
}

export interface Problem extends ProblemSummary, Settings {
  statement?: string;
  seed?: number;
  tests: Test[];
  groups?: (Settings & { name: string })[];
}

export interface Mark {
  name: string;
  verdict: string;
  score: number;
  max_score?: number;
}

/** A student gets only the mark of a hidden test. */
export interface TestResult extends Mark {
  feedback?: string;
  stats?: Stats;
  stdout?: string;
  stdout_omitted?: number;
  stderr?: string;
  stderr_omitted?: number;
}

export interface JudgeResult {
  verdict: string;
  not_graded?: string;
  errors: ProgramError[];
  groups: Mark[];
  tests: TestResult[];
}

export interface Submission {
  id: string;
  state: "queued" | "running" | "done";
  student: string;
  language: Language | "bytecode";
  submitted_at: string;
  attempt: number;
  late: boolean;
  penalty: number;
  verdict?: string;
  max_score?: number;
  final_score?: number;
  graded?: boolean;
  source?: string;
  result?: JudgeResult;
}

export interface Standing {
  rank: number;
  student?: string;
  score: number;
  instructions: number;
  you: boolean;
}

export interface Grade {
  student: string;
  full_name?: string;
  score?: number;
  max_score: number;
  status: "graded" | "missing" | "pending" | "not_graded";
  verdict?: string;
  late?: boolean;
  attempts: number;
  submission?: string;
  note?: string;
}
