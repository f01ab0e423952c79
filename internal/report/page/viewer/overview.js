// @ts-check

const mostCards = 30;

/** @param {Scenario} scenario */
function troubleOf(scenario) {
  const attempt = tellingAttempt(scenario);
  const step = troubledStep(attempt);
  return { attempt, step, failure: scenario.result?.failure ?? attempt?.result?.failure ?? step?.failure };
}

/** One fault, such as a broken login or an outage, can fail many scenarios; it gets one card. @param {Scenario[]} scenarios */
function groupByFault(scenarios) {
  /** @type {Map<string, Scenario[]>} */
  const groups = new Map();
  for (const scenario of scenarios) {
    const { failure } = troubleOf(scenario);
    const place = scenario.verdict === "errored" ? undefined : failure?.place;
    const key = JSON.stringify([scenario.verdict, failure?.message ?? scenario.job.id, failure?.crash, place]);
    groups.set(key, [...groups.get(key) ?? [], scenario]);
  }
  return [...groups.values()];
}

/** A step with the few that led up to it. @param {Scenario} scenario @param {Attempt} attempt @param {ShownStep} step */
function trail(scenario, attempt, step) {
  const at = attempt.steps.indexOf(step);
  return el("div.trail", attempt.steps.slice(Math.max(0, at - 3), at + 1).map((s) =>
    link("a", address(scenario, attempt, s), mark(s.status), el("span.index", String(s.index)), el("span.label", s.label))));
}

/** @param {Scenario[]} group */
function failureCard([scenario, ...alike]) {
  const { attempt, step, failure } = troubleOf(scenario);
  const last = step?.after || step?.before || attempt?.steps.findLast((s) => s.after)?.after;
  const target = address(scenario, attempt, step);
  const figures = step?.comparison ? comparedFigures(step.comparison) : last ? [figure("Last seen", "", last)] : [];
  return el(step?.comparison ? "article.card" : "article.card.brief",
    el("div.story",
      link("a.heading", target, mark(scenario.verdict), el("h3", titleOf(scenario))),
      el("p.muted", dotted(scenario.verdict === "flaky" && "Passed on a retry", attempt?.device.serial, attempt && aboutDevice(attempt.device))),
      attempt && step && trail(scenario, attempt, step),
      failure ? failureNote(failure, scenario.verdict, step?.place) : el("p.muted", "It has no result yet."),
      alike.length && fold(`The same in ${alike.length} more`, alike.length <= 6, el("div.alike", alike.map((other) =>
        link("a.tag", address(other), dotted(titleOf(other), tellingAttempt(other)?.device.serial))))),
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
  return [...new Map(scenario.attempts.map((a) => [deviceKey(a.device), a])).values()].map((attempt) => {
    const verdict = attempt === final ? scenario.verdict : attempt.result?.status ?? "errored";
    const cell = link(`a.cell.${verdict}`, address(scenario, attempt === final ? undefined : attempt), mark(verdict), duration(costOf(attempt).ms));
    cell.classList.toggle("earlier", attempt !== final);
    return [attempt.device, attrs(cell, { title: attempt === final ? verdict : `attempt ${attempt.number} ${verdict}; it ran again on another device` })];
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
    const row = el("tr", el("th", link("a", address(scenario), titleOf(scenario)),
      el("span", dotted(scenario.job.report?.group, titleOf(scenario) !== scenario.job.file && scenario.job.file))));
    // On a shared queue most cells are empty, so each gap is one element.
    let next = 0;
    columns.forEach((key, column) => {
      const here = cells.filter(([device]) => deviceKey(device) === key).map(([, cell]) => cell);
      if (!here.length) return;
      if (column > next) row.append(attrs(el("td"), { colspan: column - next }));
      row.append(el("td", here));
      next = column + 1;
    });
    return row;
  });
  return el("div.grid", el("table", el("thead", head), el("tbody", body)));
}

function overview() {
  const troubled = groupByFault(run.scenarios.filter((s) =>
    ["failed", "errored", "flaky"].includes(s.verdict) || (s.verdict === "unfinished" && s.attempts.length)));
  return el("main.overview",
    troubled.length && el("section",
      el("h2", "What went wrong"),
      el("div.cards", troubled.slice(0, mostCards).map(failureCard)),
      troubled.length > mostCards && el("p.muted", `${troubled.length - mostCards} more are at the top of the grid.`),
    ),
    el("section", el("h2", "Scenarios by device"), grid()),
    el("section", el("h2", "Time in all scenarios"), timeSplit(run.cost)),
    run.notices.length && el("section", el("h2", "Notices"), remarks(run.notices)),
  );
}
