// @ts-check

/** @typedef {Status | "flaky" | "unfinished"} Verdict */

/** The worst first. @type {Record<Verdict, string>} */
const marks = { failed: "✕", errored: "!", unfinished: "…", interrupted: "‖", flaky: "~", skipped: "–", passed: "✓" };
const verdicts = /** @type {Verdict[]} */ (Object.keys(marks));

/** @type {Record<string, string>} */
const causes = {
  assertion: "Assertion failed", "not-found": "Target not found", crash: "App crashed", timeout: "Timed out",
  step: "Step failed", device: "Device error", model: "Model error", interrupted: "Interrupted",
  "not-replayed": "Not replayed",
};

/** @param {Verdict} verdict */
function mark(verdict) {
  return attrs(el(`span.mark.${verdict}`, marks[verdict]), { role: "img", "aria-label": verdict });
}

/** @param {number} ms */
function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} time */
function dateTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {(string | false | 0 | undefined)[]} parts */
function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {Device} device */
function aboutDevice(device) {
  return dotted(device.model, device.release && `Android ${device.release}`, device.host);
}

/** @param {Cost} cost */
function usage(cost) {
  const asked = cost.replay_hits + cost.replay_misses;
  return dotted(
    count(cost.calls, "model call"),
    count(cost.input_tokens + cost.output_tokens, "token"),
    asked && `${cost.replay_hits} of ${count(asked, "answer")} replayed`,
  );
}

/** Whether answers were paid for or replayed; nothing if none was needed. @param {Cost} cost */
function costTag(cost) {
  if (cost.calls) return attrs(el("span.paid", count(cost.calls, "call")), { title: usage(cost) });
  return cost.replay_hits > 0 && el("span.replayed", "replayed");
}

/** A bar of where the time went. @param {Cost} cost */
function timeSplit(cost) {
  const shares = Object.entries({ model: cost.model_ms, device: cost.device_ms, waiting: cost.waiting_ms });
  const segments = shares.filter(([, ms]) => ms > 0).map(([kind, ms]) => {
    const segment = el(`i.${kind}`);
    segment.style.flexGrow = String(ms);
    return segment;
  });
  const legend = shares.map(([kind, ms]) => el("span", el(`i.${kind}`), `${kind} `, el("b", duration(ms))));
  return el("div.split", el("div.bar", segments), el("div.legend", legend,
    cost.sleep_ms && cost.sleep_ms < cost.ms && el("span", "of all this, sleep steps ", el("b", duration(cost.sleep_ms)))));
}
