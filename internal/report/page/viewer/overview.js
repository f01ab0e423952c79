// @ts-check

const mostCards = 30;

/** @param {Scenario} scenario */
function failureCard(scenario) {
  const attempt = tellingAttempt(scenario);
  const step = troubledStep(attempt);
  const failure = scenario.result?.failure ?? attempt?.result?.failure ?? step?.failure;
  const last = step?.after || step?.before || attempt?.steps.findLast((s) => s.after)?.after;
  const target = address(scenario, attempt, step);
  const figures = step?.comparison ? comparedFigures(step.comparison) : last ? [figure("Last seen", "", last)] : [];
  return el("article.card",
    el("div.story",
      link("a.heading", target, mark(scenario.verdict), el("h3", titleOf(scenario))),
      el("p.muted", dotted(scenario.verdict === "flaky" && "Passed on a retry", attempt?.device.serial, attempt && aboutDevice(attempt.device))),
      step && el("p.at", link("a", target, `Step ${step.index}`), " ", step.label),
      failure ? failureNote(failure, scenario.verdict, step?.place) : el("p.muted", "It has no result yet."),
    ),
    figures.length && link("a.figures", target, figures),
  );
}

/** @param {Device} device */
function deviceKey(device) {
  return `${device.host ?? ""} ${device.serial}`;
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
  const troubled = run.scenarios.filter((s) => ["failed", "errored", "flaky"].includes(s.verdict) || (s.verdict === "unfinished" && s.attempts.length));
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
