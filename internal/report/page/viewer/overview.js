// @ts-check

const mostCards = 30;

/** @param {Scenario} scenario */
function failureOf(scenario) {
  const attempt = leadAttempt(scenario);
  const step = failedStep(attempt);
  return { attempt, step, failure: attempt?.result?.failure ?? scenario.result?.failure ?? step?.failure };
}

/** One fault, such as a broken login or an outage, can fail many scenarios; it gets one card. @param {Scenario[]} scenarios */
function groupByFault(scenarios) {
  /** @type {Map<string, Scenario[]>} */
  const groups = new Map();
  for (const scenario of scenarios) {
    const { failure } = failureOf(scenario);
    const place = scenario.verdict === "errored" ? undefined : [failure?.place?.file, failure?.place?.line];
    const key = JSON.stringify([scenario.verdict, failure?.message ?? scenario.job.id, failure?.crash, place]);
    groups.set(key, [...groups.get(key) ?? [], scenario]);
  }
  return [...groups.values()];
}

/** A step with the few that led up to it. @param {Scenario} scenario @param {Attempt} attempt @param {ShownStep} step */
function lastSteps(scenario, attempt, step) {
  const at = attempt.steps.indexOf(step);
  return el("div.last-steps", attempt.steps.slice(Math.max(0, at - 3), at + 1).map((s) =>
    link("a", address(scenario, attempt, s), mark(s.status), el("span.index", String(s.index)), el("span.label", s.label))));
}

/** @param {Scenario} scenario @param {Attempt} lead */
function laterAttempts(scenario, lead) {
  return scenario.attempts.filter((a) => a.number > lead.number && a.result?.failure).map((attempt) => {
    const step = failedStep(attempt), message = attempt.result?.failure?.message;
    const same = message === lead.result?.failure?.message && step?.index === failedStep(lead)?.index;
    return link("a.later", address(scenario, attempt, step), `Attempt ${attempt.number} ${attempt.result?.status}`,
      same ? " in the same way." : `${step ? ` at step ${step.index}` : ""}: ${message}`);
  });
}

/** @param {Scenario[]} group */
function failureCard([scenario, ...alike]) {
  const { attempt, step, failure } = failureOf(scenario);
  const last = step?.after || step?.before || attempt?.steps.findLast((s) => s.after)?.after;
  const target = address(scenario, attempt, step);
  const figures = step?.comparison ? comparedFigures(step, step.comparison) : last ? [figure("Last seen", "", last)] : [];
  return el(figures.length > 1 ? "article.card" : "article.card.brief",
    el("div.summary",
      link("a.heading", target, mark(scenario.verdict), el("h3", titleOf(scenario))),
      el("p.muted", dotted(scenario.verdict === "flaky" && "Passed on a retry", attempt?.device.serial, attempt && aboutDevice(attempt.device))),
      attempt && step && lastSteps(scenario, attempt, step),
      failure ? failureNote(failure, scenario.verdict, step?.place) : el("p.muted", "It has no result yet."),
      attempt && laterAttempts(scenario, attempt),
      alike.length && fold(`The same in ${alike.length} more`, alike.length <= 6, el("div.alike", alike.map((other) =>
        link("a.tag", address(other), dotted(titleOf(other), leadAttempt(other)?.device.serial))))),
    ),
    figures.length && link("a.figures", target, figures),
  );
}

/** @param {Device} device */
function deviceKey(device) {
  return device.serial ? `0 ${device.host ?? ""} ${device.serial}` : "1"; // no device sorts last
}

/** One link for each device that a scenario was tried on. @param {Scenario} scenario @returns {[Device, HTMLElement][]} */
function gridCells(scenario) {
  const final = scenario.attempts.at(-1);
  if (!final) return [[{ serial: scenario.job.serial ?? "" }, link(`a.cell.${scenario.verdict}`, address(scenario), mark(scenario.verdict), scenario.verdict)]];
  return [...new Set(scenario.attempts.map((a) => deviceKey(a.device)))].map((key) => {
    const attempts = scenario.attempts.filter((a) => deviceKey(a.device) === key);
    const lead = leadAttempt({ attempts }) ?? final, isFinal = attempts.includes(final), cost = totalCost(attempts.map(costOf));
    const verdict = isFinal ? scenario.verdict : lead.result?.status ?? "errored";
    const cell = link(`a.cell.${verdict}`, address(scenario, lead), mark(verdict), duration(cost.ms),
      attempts.length > 1 && el("span.muted", count(attempts.length, "attempt")), costTag(cost));
    cell.classList.toggle("earlier", !isFinal);
    return [lead.device, attrs(cell, { title: isFinal ? verdict : `attempt ${lead.number} ${verdict}; it ran again on another device` })];
  });
}

function grid() {
  /** @type {Map<string, Device>} */
  const devices = new Map();
  /** @type {Map<string, {scenario: Scenario, cells: [Device, HTMLElement][]}>} */
  const rows = new Map();
  for (const scenario of run.scenarios) {
    const key = `${scenario.job.file}\n${scenario.job.name}`;
    const row = rows.get(key) ?? { scenario, cells: [] };
    rows.set(key, row);
    for (const [device, cell] of gridCells(scenario)) {
      if (!devices.get(deviceKey(device))?.model) devices.set(deviceKey(device), device);
      row.cells.push([device, cell]);
    }
  }
  const columns = [...devices.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const head = el("tr", el("th", "Scenario"), columns.map((key) => {
    const device = devices.get(key) ?? { serial: "" };
    return el("th", el("b", device.serial || "no device"), el("span", aboutDevice(device)));
  }));
  const body = [...rows.values()].map(({ scenario, cells }) => {
    const { name, file, report } = scenario.job;
    const row = el("tr", el("th", link("a", address(scenario), name || file),
      el("span", dotted(report?.group, name && name !== file && file))));
    // On a shared queue most cells are empty, so each gap is one element.
    let next = 0;
    columns.forEach((key, column) => {
      const found = cells.filter(([device]) => deviceKey(device) === key).map(([, cell]) => cell);
      if (!found.length) return;
      if (column > next) row.append(attrs(el("td"), { colspan: column - next }));
      row.append(el("td", found));
      next = column + 1;
    });
    return row;
  });
  return el("div.grid", el("table", el("thead", head), el("tbody", body)));
}

function overview() {
  const groups = groupByFault(run.scenarios.filter((s) =>
    ["failed", "errored", "flaky"].includes(s.verdict) || (s.verdict === "unfinished" && s.attempts.length)));
  return el("main.overview",
    groups.length && el("section",
      el("h2", "What went wrong"),
      el("div.cards", groups.slice(0, mostCards).map(failureCard)),
      groups.length > mostCards && el("p.muted", `${groups.length - mostCards} more are at the top of the grid.`),
    ),
    el("section", el("h2", "Scenarios by device"), grid()),
    trendsSection(),
    el("section", el("h2", "Time in all scenarios"), timeSplit(run.cost)),
    run.notices.length && el("section", el("h2", "Notices"), noticeList(run.notices)),
  );
}
