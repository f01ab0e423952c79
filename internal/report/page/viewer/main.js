// @ts-check

/** @type {{scenario?: Scenario, attempt?: Attempt, step?: ShownStep, move: number}} */
let here = { move: 0 };
let view = el("main");

/** @param {string | undefined | false} hash */
function go(hash) {
  if (hash) location.replace(hash); // walking through steps must not bury the page that the reader came from
}

/** @param {number} by */
function walkSteps(by) {
  const { scenario, attempt, step } = here;
  if (!scenario || !attempt || !step) return;
  const at = Math.max(0, Math.min(attempt.steps.length - 1, attempt.steps.indexOf(step) + by));
  go(address(scenario, attempt, attempt.steps[at]));
}

/** @param {number} by */
function walkMoves(by) {
  const move = here.move + by;
  go(here.scenario && move >= 0 && move <= (here.step?.moves?.length ?? 0) && address(here.scenario, here.attempt, here.step, move));
}

/** @param {number} by */
function walkScenarios(by) {
  const next = run.scenarios[here.scenario ? run.scenarios.indexOf(here.scenario) + by : 0];
  if (next) location.hash = address(next);
}

function nextFailure() {
  const all = run.scenarios.flatMap((scenario) => scenario.attempts.flatMap((attempt) =>
    attempt.steps.filter((step) => step.failure).map((step) => ({ scenario, attempt, step }))));
  const next = all[(all.findIndex(({ step }) => step === here.step) + 1) % all.length];
  if (next) location.hash = address(next.scenario, next.attempt, next.step);
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = dark ? "light" : "dark";
}

/** @type {[string, Record<string, () => unknown>][]} */
const shortcuts = [
  ["Previous, next step", { ArrowLeft: () => walkSteps(-1), ArrowRight: () => walkSteps(1) }],
  ["First, last step", { Home: () => walkSteps(-Infinity), End: () => walkSteps(Infinity) }],
  ["Previous, next action of a step", { ",": () => walkMoves(-1), ".": () => walkMoves(1) }],
  ["Previous, next scenario", { k: () => walkScenarios(-1), j: () => walkScenarios(1) }],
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
  const scrolls = !here.step && e.key.length > 1;
  if (!action || scrolls || e.ctrlKey || e.metaKey || e.altKey) return;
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
    attrs(el("span.muted.about", dotted(moment(run.began), run.wall !== undefined && duration(run.wall), usage(run.cost))), { title: `droidscene ${run.about?.version ?? ""}` }),
    link("a.button", "#/", "Overview"),
    attrs(el("button", "Keys"), { popovertarget: "help" }),
    theme,
  );
}

function show() {
  // A run of one scenario opens on it, and so on its failure.
  const hash = location.hash || (run.scenarios.length === 1 ? address(run.scenarios[0]) : "");
  const [, job, number, index, move] = hash.split("/").map(Number);
  const scenario = run.scenarios.find((s) => s.job.id === job);
  const attempt = scenario && (scenario.attempts.find((a) => a.number === number) ?? tellingAttempt(scenario));
  const step = attempt && (attempt.steps.find((s) => s.index === index) ?? troubledStep(attempt) ?? attempt.steps[0]);
  if (!scenario || scenario !== here.scenario || attempt !== here.attempt) {
    inView.disconnect();
    const next = scenario ? scenarioView(scenario, attempt) : overview();
    view.replaceWith(next);
    view = next;
    scrollTo(0, 0);
  }
  here = { scenario, attempt, step, move: move || 0 };
  document.title = dotted(scenario && titleOf(scenario), tally().map(({ verdict, n }) => `${n} ${verdict}`).join(", "), "droidscene");
  if (!scenario || !attempt || !step) return;
  view.querySelector(".stage")?.replaceChildren(stepView(scenario, attempt, step, here.move));
  reveal(view.querySelectorAll(".stage [data-frame]")); // at once, so that walking through steps does not flicker
  view.querySelector(".shot[aria-current]")?.removeAttribute("aria-current");
  const shot = view.querySelector(`.shot[data-step="${step.index}"]`), strip = shot?.parentElement;
  if (!(shot instanceof HTMLElement) || !strip) return;
  attrs(shot, { "aria-current": "step" });
  const left = shot.offsetLeft - strip.scrollLeft;
  if (left < 0 || left + shot.offsetWidth > strip.clientWidth) strip.scrollLeft = shot.offsetLeft - (strip.clientWidth - shot.offsetWidth) / 2;
}

document.getElementById("app")?.append(el("div",
  banner(),
  run.wall === undefined && el("p.unended", `This run had not ended at ${moment(run.latest)}: it was killed, or is still going on. Reload to see more.`),
  view,
  help,
));
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();
