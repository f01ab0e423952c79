// @ts-check

/** A step's lines in its file. @param {Place | undefined} place */
function sourceLines(place) {
  if (!place?.file) return undefined;
  const lines = place.source?.trimEnd().split(/\r?\n/) ?? [];
  return el("div.source",
    el("div.file", [place.file, place.line].filter(Boolean).join(":")),
    lines.map((line, i) => el("div.line", el("span.number", String((place.line ?? 1) + i)), el("code", line))),
    place.called_from && el("div.file.callers", `called from ${place.called_from}`),
  );
}

/** @param {Failure} failure @param {Verdict} verdict @param {Place} [place] where the failure names none */
function failureNote(failure, verdict, place) {
  return el(`div.failure.${verdict}`,
    el("div.cause", verdict === "skipped" ? "Not run" : causes[failure.cause] ?? (failure.cause || "Error")),
    el("p.message", failure.message),
    sourceLines(failure.place ?? place),
    failure.crash && fold("Crash log", true, copyable("pre.crash", failure.crash)),
  );
}

/** The failing frame, beside the same step's in a pass if there is one. @param {ShownStep} step @param {Comparison} c */
function comparedFigures(step, c) {
  if (step.moves?.length && !step.after) return [figure("Last seen", "before the step's action", c.failed, step.moves.find((move) => move.before === c.failed))];
  if (!c.passed) return [figure("Failed", "no earlier pass to compare with", c.failed)];
  // Records of the first release have another step's frame where there was no pass.
  if (c.passed_step) return [figure("Earlier", `step ${c.passed_step} of this run`, c.passed), figure("Failed", "no earlier pass to compare with", c.failed)];
  const found = c.changes ? `${count(c.changes.length, "difference")} boxed` : "nothing differs";
  return [
    c.passed_attempt
      ? figure("Passed", `this step, attempt ${c.passed_attempt}`, c.passed, { changes: c.changes })
      : figure("Last passed", `this step, ${dateTime(c.passed_at ?? "")}`, c.passed, { changes: c.changes }),
    figure("Failed", found, c.failed, { changes: c.changes }),
  ];
}

/** @param {Notice[]} notices */
function noticeList(notices) {
  return notices.map((notice) => el(notice.warning ? "p.notice.warning" : "p.notice", notice.text));
}
