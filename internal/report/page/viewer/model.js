// @ts-check

/**
 * @typedef {Omit<Step, "status"> & {status: Verdict, comparison?: Comparison}} ShownStep
 * @typedef {{number: number, device: Device, steps: ShownStep[], notices: Notice[], result?: AttemptResult}} Attempt
 * @typedef {{job: Job, verdict: Verdict, attempts: Attempt[], notices: Notice[], result?: JobResult}} Scenario
 * @typedef {object} Run
 * @property {Scenario[]} scenarios the worst first
 * @property {Map<string, FrameSize>} sizes
 * @property {Notice[]} notices
 * @property {Cost} cost
 * @property {string} began
 * @property {string} latest the time of the last event
 * @property {{version: string, simulated?: boolean}} [about]
 * @property {Trends} [trends]
 * @property {number} [wall] absent while the run has not ended
 */

/** @returns {Cost} */
function noCost() {
  return { ms: 0, model_ms: 0, device_ms: 0, waiting_ms: 0, sleep_ms: 0, calls: 0, input_tokens: 0, output_tokens: 0, replay_hits: 0, replay_misses: 0 };
}

/** @param {Cost[]} costs */
function totalCost(costs) {
  const sum = noCost();
  for (const key of /** @type {(keyof Cost)[]} */ (Object.keys(sum))) {
    for (const cost of costs) sum[key] = (sum[key] ?? 0) + (cost[key] ?? 0);
  }
  return sum;
}

/** @param {Attempt} attempt */
function costOf(attempt) {
  return attempt.result?.cost ?? totalCost(attempt.steps.map((step) => step.cost));
}

/** @param {Scenario} scenario @param {number} number */
function attemptOf(scenario, number) {
  let attempt = scenario.attempts.find((a) => a.number === number);
  if (!attempt) {
    attempt = { number, device: { serial: "" }, steps: [], notices: [] };
    scenario.attempts.push(attempt);
    scenario.attempts.sort((a, b) => a.number - b.number);
  }
  return attempt;
}

/** @param {Attempt} attempt @param {AttemptResult} result */
function endAttempt(attempt, result) {
  attempt.result = result;
  attempt.device = { ...attempt.device, ...result.device, serial: result.device.serial || attempt.device.serial };
}

/** @param {Attempt} attempt @param {RunEvent} e */
function addToAttempt(attempt, e) {
  if (e.type === "attempt_started") attempt.device = e.data.device;
  else if (e.type === "attempt_ended") endAttempt(attempt, e.data);
  else if (e.type === "step_ended") attempt.steps.push(e.data);
  else if (e.type === "step_started") attempt.steps.push({ ...e.data, status: "unfinished", cost: noCost() });
  else if (e.type === "notice") attempt.notices.push(e.data);
  else if (e.type === "comparison") {
    const step = attempt.steps.find((s) => s.index === e.data.step);
    if (step) step.comparison = e.data;
  }
}

/** @param {RunEvent[]} events @returns {Run} */
function assemble(events) {
  /** @type {Run} */
  const run = { scenarios: [], sizes: new Map(), notices: [], cost: noCost(), began: events[0].time, latest: events.findLast((e) => e.time)?.time ?? "" };
  /** @type {Map<number | undefined, Scenario>} */
  const byId = new Map();
  for (const e of events) {
    const scenario = byId.get(e.job);
    if (e.type === "run_started") run.about = e.data;
    else if (e.type === "run_ended") run.wall = e.data.wall_ms;
    else if (e.type === "trends") run.trends = e.data;
    else if (e.type === "frame") run.sizes.set(e.data.id, e.data);
    else if (e.type === "job_queued") byId.set(e.data.id, { job: e.data, verdict: "unfinished", attempts: [], notices: [] });
    else if (e.type === "job_ended" && scenario) {
      scenario.result = e.data;
      scenario.verdict = e.data.flaky ? "flaky" : e.data.status;
      for (const result of e.data.attempts ?? []) endAttempt(attemptOf(scenario, result.number), result);
    } else if (scenario && e.attempt) addToAttempt(attemptOf(scenario, e.attempt), e);
    else if (e.type === "notice") (scenario ?? run).notices.push(e.data);
  }
  run.scenarios = [...byId.values()].sort((a, b) => verdicts.indexOf(a.verdict) - verdicts.indexOf(b.verdict) || a.job.id - b.job.id);
  run.cost = totalCost(run.scenarios.flatMap((s) => s.attempts.map(costOf)));
  return run;
}

/**
 * The attempt to show first: the first that failed, since a retry may fail only on the screen that it left behind.
 * @param {{attempts: Attempt[]}} scenario
 */
function leadAttempt({ attempts }) {
  return attempts.find((a) => a.result?.status === "failed") ?? attempts.at(-1);
}

/** @param {Attempt | undefined} attempt */
function failedStep(attempt) {
  if (attempt?.result?.status === "passed") return undefined;
  return attempt?.steps.find((step) => step.status !== "passed" && step.status !== "skipped");
}

/** @param {Scenario} scenario @param {Attempt} [attempt] @param {ShownStep} [step] @param {number} [move] from 1 */
function address(scenario, attempt, step, move) {
  return "#/" + [scenario.job.id, attempt?.number, step?.index, move].filter(Boolean).join("/");
}

/** @param {Scenario} scenario */
function titleOf(scenario) {
  const { name, file, repeat } = scenario.job;
  return (name || file) + (repeat ? ` (run ${repeat})` : "");
}

/** @type {Run} */
const run = assemble((document.getElementById("events")?.textContent ?? "").trim().split("\n").map((line) => JSON.parse(line)));
