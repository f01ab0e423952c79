// @ts-check

/** @type {{scenario?: Scenario, attempt?: Attempt, step?: ShownStep, move?: Move}} */
let current = {};
let view = el("main");
const badLink = attrs(el("p.bad-link.warning"), { role: "alert" });

/** @param {string | undefined | false} hash */
function go(hash) {
  if (hash) location.replace(hash); // going through steps must not fill the browser's history
}

/** @param {number} by */
function goToStep(by) {
  const { scenario, attempt, step } = current;
  if (!scenario || !attempt || !step) return;
  const at = Math.max(0, Math.min(attempt.steps.length - 1, attempt.steps.indexOf(step) + by));
  go(address(scenario, attempt, attempt.steps[at]));
}

/** @param {number} by */
function goToMove(by) {
  const { scenario, attempt, step, move } = current;
  const shown = step && (move ?? leadMove(step));
  if (!scenario || !shown || !step.moves) return;
  const at = step.moves.indexOf(shown) + by;
  go(at in step.moves && address(scenario, attempt, step, at + 1));
}

/** @param {number} by */
function goToScenario(by) {
  const next = run.scenarios[current.scenario ? run.scenarios.indexOf(current.scenario) + by : 0];
  if (next) location.hash = address(next);
}

function nextFailure() {
  const all = run.scenarios.flatMap((scenario) => scenario.attempts.flatMap((attempt) => attempt.steps.map((step) => ({ scenario, attempt, step }))));
  const from = all.findIndex(({ step }) => step === current.step) + 1;
  const next = [...all.slice(from), ...all.slice(0, from)].find(({ step }) => step.failure);
  if (next) location.hash = address(next.scenario, next.attempt, next.step);
}

/** Keeps the theme over a reload, unless the browser allows no storage. @param {string} [theme] */
function rememberTheme(theme) {
  try {
    if (theme) localStorage.setItem("droidscene-theme", theme);
    return localStorage.getItem("droidscene-theme") ?? "";
  } catch {
    return theme ?? "";
  }
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = rememberTheme(dark ? "light" : "dark");
}

/** @type {[string, Record<string, () => unknown>][]} */
const shortcuts = [
  ["Previous, next step", { ArrowLeft: () => goToStep(-1), ArrowRight: () => goToStep(1) }],
  ["First, last step", { Home: () => goToStep(-Infinity), End: () => goToStep(Infinity) }],
  ["Previous, next action of a step", { ",": () => goToMove(-1), ".": () => goToMove(1) }],
  ["Previous, next scenario", { k: () => goToScenario(-1), j: () => goToScenario(1) }],
  ["Next failure", { f: nextFailure }],
  ["Overview", { o: () => (location.hash = "#/") }],
  ["Large or small frames", { z: switchZoom }],
  ["Light or dark", { t: switchTheme }],
  ["These keys", { "?": () => help.togglePopover() }],
];

const help = attrs(el("div.help", el("h2", "Keys"), shortcuts.map(([meaning, keys]) =>
  el("p", meaning, el("span", Object.keys(keys).map((key) => el("kbd", { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key)))),
)), { id: "help", popover: "auto" });

/** @param {KeyboardEvent} e */
function onKey(e) {
  const action = shortcuts.find(([, keys]) => Object.hasOwn(keys, e.key))?.[1][e.key];
  const scrollsOrSelects = e.key.length > 1 && (!current.step || e.shiftKey);
  if (!action || scrollsOrSelects || e.ctrlKey || e.metaKey || e.altKey) return;
  e.preventDefault();
  action();
}

function tally() {
  return verdicts.map((verdict) => ({ verdict, n: run.scenarios.filter((s) => s.verdict === verdict).length })).filter(({ n }) => n);
}

function banner() {
  const theme = el("button", "Theme");
  theme.addEventListener("click", switchTheme);
  return el("header",
    link("a.brand", "#/", "droidscene"),
    link("a.tally", "#/", tally().map(({ verdict, n }) => el(`span.pill.${verdict}`, `${n} ${verdict}`))),
    run.about?.simulated && el("span.tag", "simulated phone and model"),
    attrs(el("span.muted.about", dotted(dateTime(run.began), run.wall !== undefined && duration(run.wall), usage(run.cost))), { title: `droidscene ${run.about?.version ?? ""}` }),
    link("a.button", "#/", "Overview"),
    attrs(el("button", "Keys"), { popovertarget: "help" }),
    theme,
  );
}

function show() {
  // A run of one scenario opens on it, and so on its failure.
  const hash = location.hash || (run.scenarios.length === 1 ? address(run.scenarios[0]) : "");
  const [, job, number, index, moveNumber] = hash.split("/").map(Number);
  const scenario = run.scenarios.find((s) => s.job.id === job);
  const attempt = scenario && (scenario.attempts.find((a) => a.number === number) ?? leadAttempt(scenario));
  const step = attempt && (attempt.steps.find((s) => s.index === index) ?? failedStep(attempt) ?? attempt.steps[0]);
  const move = step?.moves?.[moveNumber - 1];
  const missing = job && !scenario ? `scenario ${job}` : number && number !== attempt?.number ? `attempt ${number}`
    : index && index !== step?.index ? `step ${index}` : moveNumber && !move && `action ${moveNumber}`;
  badLink.textContent = missing ? `The link leads to ${missing}, which this report does not have.` : "";
  const sameStep = step === current.step;
  if (!scenario || scenario !== current.scenario || attempt !== current.attempt) {
    inView.disconnect();
    const next = scenario ? scenarioView(scenario, attempt) : overview();
    view.replaceWith(next);
    view = next;
    scrollTo(0, 0);
  }
  current = { scenario, attempt, step, move };
  document.title = dotted(scenario && titleOf(scenario), tally().map(({ verdict, n }) => `${n} ${verdict}`).join(", "), "droidscene");
  if (!scenario || !attempt || !step) return;
  if (!sameStep) view.querySelector(".step-view")?.replaceChildren(stepView(scenario, attempt, step));
  showMove(view, step, move);
  view.querySelector(".shot[aria-current]")?.removeAttribute("aria-current");
  const shot = view.querySelector(`.shot[data-step="${step.index}"]`), strip = shot?.parentElement;
  if (!(shot instanceof HTMLElement) || !strip) return;
  attrs(shot, { "aria-current": "step" });
  const left = shot.offsetLeft - strip.scrollLeft;
  if (left < 0 || left + shot.offsetWidth > strip.clientWidth) strip.scrollLeft = shot.offsetLeft - (strip.clientWidth - shot.offsetWidth) / 2;
}

document.documentElement.style.colorScheme = rememberTheme();
document.getElementById("app")?.append(el("div",
  banner(),
  run.wall === undefined && el("p.unended", `This run had not ended at ${dateTime(run.latest)}: it was killed, or is still going on. Reload to see more.`),
  badLink,
  view,
  help,
));
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();
