// The JSON form of the Go package event, as far as the viewer reads it.

type Status = "passed" | "failed" | "errored" | "skipped" | "interrupted";
type Quad = [number, number, number, number];

interface Place { file?: string; line?: number; column?: number; source?: string; called_from?: string }
interface Failure { cause: string; message: string; place?: Place; crash?: string }
interface Device { serial: string; host?: string; model?: string; release?: string; api?: number }
interface FrameSize { id: string; width: number; height: number }
interface Notice { warning?: boolean; text: string }
interface Task { name: string; status: Status; failure?: Failure; ms: number }

interface Cost {
  ms: number; model_ms: number; device_ms: number; waiting_ms: number; sleep_ms?: number;
  calls: number; input_tokens: number; output_tokens: number;
  replay_hits: number; replay_misses: number;
}

interface Job {
  id: number; file: string; name: string; tags?: string[]; serial?: string; repeat?: number;
  report?: { group?: string; description?: string };
}

interface Move {
  label: string; thought?: string; before?: string; after?: string;
  boxes?: Quad[]; strokes?: Quad[]; replayed?: boolean; why?: string;
}

interface Exchange {
  kind: string; model: string; reply?: string; reasoning?: string; error?: string;
  input_tokens?: number; cached_tokens?: number; output_tokens?: number; ms: number; shared?: boolean; unused?: boolean; cancelled?: boolean;
}

interface StepInfo { index: number; task?: string; name: string; label: string; place?: Place }

interface Step extends StepInfo {
  status: Status; failure?: Failure; value?: unknown; thought?: string; before?: string; after?: string;
  moves?: Move[]; calls?: Exchange[]; notes?: string[]; cost: Cost;
  replay?: { hits?: number; misses?: number; why?: string };
}

interface Comparison {
  step: number; failed: string; passed: string; passed_at?: string; passed_attempt?: number; passed_step?: number; changes?: Quad[];
}

interface PastResult { time: string; status: Status; flaky?: boolean; ms: number; calls: number; tokens: number }

interface Trend {
  file: string; name: string; results: PastResult[];
  passed: number; flaky: number; median_ms: number; mean_calls: number; mean_tokens: number;
}

interface Trends {
  runs: number; scenarios: Trend[];
  misses?: { step: string; place: string; why: string; times: number; of: number }[];
}

interface AttemptResult {
  number: number; device: Device; app?: string; app_version?: string; status: Status; failure?: Failure;
  tasks?: Task[]; values?: Record<string, unknown>; logcat?: string; cost: Cost;
}

interface JobResult { job: Job; status: Status; flaky?: boolean; failure?: Failure; attempts?: AttemptResult[]; cost: Cost }

type RunEvent = { time: string; job?: number; attempt?: number } & (
  | { type: "run_started"; data: { version: string; simulated?: boolean } }
  | { type: "run_ended"; data: { wall_ms: number } }
  | { type: "job_queued"; data: Job }
  | { type: "job_ended"; data: JobResult }
  | { type: "attempt_started"; data: { device: Device } }
  | { type: "attempt_ended"; data: AttemptResult }
  | { type: "step_started"; data: StepInfo }
  | { type: "step_ended"; data: Step }
  | { type: "frame"; data: FrameSize }
  | { type: "notice"; data: Notice }
  | { type: "comparison"; data: Comparison }
  | { type: "trends"; data: Trends }
);
