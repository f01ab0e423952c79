// @ts-check

const mostTrends = 30;

/**
 * A bar for each result, with the newest on the right.
 * @param {PastResult[]} results @param {number} slots
 * @param {(result: PastResult) => number} heightOf @param {(result: PastResult) => string} classOf
 */
function barChart(results, slots, heightOf, classOf) {
  const width = 8, height = 26, tallest = Math.max(1, ...results.map(heightOf));
  const chart = shape("svg", { class: "chart", viewBox: `0 0 ${slots * width} ${height}`, width: slots * width, height, role: "img" });
  results.forEach((result, i) => {
    const tall = Math.max(2, height * heightOf(result) / tallest);
    const bar = shape("rect", { class: classOf(result), x: (slots - results.length + i) * width, y: height - tall, width: width - 2, height: tall, rx: 1 });
    const tip = shape("title", {});
    tip.textContent = dotted(dateTime(result.time), result.flaky ? "flaky" : result.status, duration(result.ms), count(result.calls, "call"), count(result.tokens, "token"));
    bar.append(tip);
    chart.append(bar);
  });
  return chart;
}

/** @param {Trend} trend @param {number} slots */
function trendRow(trend, slots) {
  const results = trend.results.slice(-slots);
  return el("tr",
    el("th", el("b", trend.name), el("span", trend.file)),
    el("td", `${trend.passed} of ${trend.results.length}`, trend.flaky && el("span.flaky.toned", ` (${trend.flaky} flaky)`)),
    el("td", barChart(results, slots, (r) => r.ms, (r) => r.flaky ? "flaky" : r.status), duration(trend.median_ms)),
    el("td", barChart(results, slots, (r) => r.calls, (r) => r.calls ? "paid" : "replayed"), trend.mean_calls.toFixed(1)),
    el("td", Math.round(trend.mean_tokens).toLocaleString("en")),
  );
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
function plainTable(headings, rows) {
  return el("div.trends", el("table", el("thead", el("tr", headings.map((heading) => el("th", heading)))), el("tbody", rows)));
}

function trendsSection() {
  const { runs = 0, scenarios = [], misses } = run.trends ?? {};
  const slots = Math.min(30, scenarios.reduce((most, s) => Math.max(most, s.results.length), 0));
  return slots > 1 && (runs > 1 || run.scenarios.some((s) => s.job.repeat)) && el("section",
    el("h2", runs > 1 ? `The last ${runs} runs` : "The repeats of this run"),
    plainTable(["Scenario", "Passed", "Time and result (median)", "Model calls (mean)", "Tokens (mean)"], scenarios.slice(0, mostTrends).map((s) => trendRow(s, slots))),
    scenarios.length > mostTrends && el("p.muted", `These are the least reliable. "droidscene stats" lists the other ${scenarios.length - mostTrends}.`),
    misses?.length && fold("Steps that miss replay most", false, plainTable(["Step", "Not replayed", "Usual reason"], misses.map((miss) =>
      el("tr", el("th", el("b", miss.step), el("span", miss.place)), el("td", `${miss.times} of ${miss.of}`), el("td", miss.why))))),
  );
}
