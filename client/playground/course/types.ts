// The parts of openapi.yaml that the course view uses.
import type { Language, Limits, Program, ProgramError, Stats } from "../api/types";

export type Code = Pick<Program, "language" | "source">;

export interface Person {
  id: string;
  name: string;
  role: "student" | "instructor" | "admin";
  full_name?: string;
}

/** A test takes each of these from itself, else from its groups, else from the problem. */
export interface Settings {
  limits?: Partial<Limits>;
  language_limits?: Record<string, Partial<Limits>>;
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

type GradeStatus = "graded" | "missing" | "pending" | "not_graded" | "out_of_date";

export interface OwnGrade {
  status: GradeStatus;
  score?: number;
  max_score: number;
  /** The submission that counts. */
  submission: string;
  attempt: number;
  out_of_date: boolean;
}

export interface ProblemSummary {
  slug: string;
  title: string;
  state: "upcoming" | "open" | "late" | "closed";
  max_score: number;
  test_count: number;
  hidden_test_count: number;
  revision: number;
  /** The server's time. */
  now: string;
  attempts: number;
  attempts_left?: number;
  /** The share of its score that a submission would lose now. */
  penalty?: number;
  extension?: { original_due_at?: string; extra_attempts: number };
  grade?: OwnGrade;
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
  max_source_bytes?: number;
  include?: unknown[];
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
  hidden?: boolean;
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
  notes?: string[];
  errors: ProgramError[];
  warnings?: ProgramError[];
  groups: Mark[];
  tests: TestResult[];
}

export interface Submission {
  id: string;
  state: "queued" | "running" | "done";
  student: string;
  language: Language | "bytecode" | "elf";
  submitted_at: string;
  attempt: number;
  late: boolean;
  penalty: number;
  verdict?: string;
  max_score?: number;
  final_score?: number;
  graded?: boolean;
  revision?: number;
  out_of_date?: boolean;
  source?: string;
  result?: JudgeResult;
}

export interface LeaderboardEntry {
  rank: number;
  student?: string;
  score: number;
  max_score: number;
  out_of_date: boolean;
  instructions: number;
  you: boolean;
}

export interface Grade {
  student: string;
  full_name?: string;
  score?: number;
  max_score: number;
  status: GradeStatus;
  revision?: number;
  verdict?: string;
  late?: boolean;
  attempts: number;
  submission?: string;
  note?: string;
}
