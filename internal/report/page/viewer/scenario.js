// @ts-check

/** @param {Scenario} scenario @param {Attempt} attempt */
function filmstrip(scenario, attempt) {
  const shots = attempt.steps.map((step, i) => {
    const move = leadMove(step);
    const shot = link(`a.shot.${step.status}`, address(scenario, attempt, step),
      el("span.task", step.task !== attempt.steps[i - 1]?.task && step.task),
      move?.before && !step.failure ? picture(move.before, move) : step.after || step.before ? picture(step.after || step.before) : el("div.screen.frameless", el("span.missing", "no frame needed")),
      el("span.caption", mark(step.status), el("b", String(step.index)), el("span.muted", duration(step.cost.ms))),
      el("span.cost", costTag(step.cost)),
      el("span.label", step.label),
    );
    return attrs(shot, { title: step.label, "data-step": step.index });
  });
  return attrs(el("nav.filmstrip", shots), { "aria-label": "Steps" });
}

/** @param {Scenario} scenario @param {Attempt} shown */
function attemptTabs(scenario, shown) {
  return el("nav.tabs", scenario.attempts.map((attempt) => attrs(
    link("a", address(scenario, attempt), mark(attempt.result?.status ?? "unfinished"), `Attempt ${attempt.number}`),
    { "aria-current": String(attempt === shown) },
  )));
}

/** @param {Attempt} attempt */
function attemptDetails({ result }) {
  const tasks = result?.tasks?.map((task) => el("p.taskline", mark(task.status), task.name,
    el("span.muted", task.status === "skipped" ? "not run" : dotted(duration(task.ms), task.failure?.message))));
  return el("div.more",
    tasks && fold(count(tasks.length, "task"), false, tasks),
    result?.values && fold("Named results", false, copyable("pre", JSON.stringify(result.values, null, 2))),
    result?.logcat && fold("Logcat", false, copyable("pre.logcat", result.logcat)),
  );
}

/** The parts of a scenario's page that stay from one step to the next. @param {Scenario} scenario @param {Attempt | undefined} attempt */
function scenarioView(scenario, attempt) {
  const { job } = scenario, result = attempt?.result;
  const failure = attempt ? result?.failure : scenario.result?.failure;
  const shownByStep = attempt?.steps.some((step) => step.failure?.message === failure?.message);
  const cost = attempt && costOf(attempt);
  return el("main.scenario",
    el("div.intro",
      el("div",
        el("div.heading", mark(scenario.verdict), el("h1", titleOf(scenario)), (job.tags ?? []).map((tag) => el("span.tag", tag))),
        el("p.muted", dotted(
          titleOf(scenario) !== job.file && job.file, attempt?.device.serial, attempt && aboutDevice(attempt.device),
          [result?.app, result?.app_version].filter(Boolean).join(" "), cost && duration(cost.ms), cost && usage(cost),
        )),
        (job.report?.group || job.report?.description) && el("p.muted", dotted(job.report.group, job.report.description)),
      ),
      attempt && scenario.attempts.length > 1 && attemptTabs(scenario, attempt),
    ),
    failure && !shownByStep && failureNote(failure, result?.status ?? scenario.verdict),
    !attempt && !failure && el("p.muted", "This scenario has not run."),
    attempt?.steps.length && filmstrip(scenario, attempt),
    el("div.step-view"),
    noticeList([...scenario.notices, ...attempt?.notices ?? []]),
    attempt && attemptDetails(attempt),
  );
}
