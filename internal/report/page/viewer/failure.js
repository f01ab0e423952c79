// @ts-check

/** A step's lines in its file. @param {Place | undefined} place */
function sourceLines(place) {
  if (!place?.file) return undefined;
  const lines = place.source?.trimEnd().split(/\r?\n/) ?? [];
  return el("div.source",
    el("div.file", [place.file, place.line].filter(Boolean).join(":")),
    lines.map((line, i) => el("div.line", el("span.number", String((place.line ?? 1) + i)), el("code", line))),
  );
}

/** @param {Failure} failure @param {Verdict} verdict @param {Place} [place] where the failure names none */
function failureNote(failure, verdict, place) {
  return el(`div.failure.${verdict}`,
    el("div.cause", causes[failure.cause] ?? failure.cause),
    el("p.message", failure.message),
    sourceLines(failure.place ?? place),
    failure.crash && fold("Crash log", true, el("pre.crash", failure.crash)),
  );
}

/** The last frame that passed and the failing one, with their differences boxed. @param {Comparison} c */
function comparedFigures(c) {
  const origin = c.passed_at ? `this step, ${moment(c.passed_at)}` : `step ${c.passed_step} of this run`;
  const found = c.changes ? `${count(c.changes.length, "difference")} boxed` : "nothing differs";
  return [
    figure("Last passed", origin, c.passed, { changes: c.changes }),
    figure("Failed", found, c.failed, { changes: c.changes }),
  ];
}

/** @param {Remark[]} notices */
function remarks(notices) {
  return notices.map((notice) => el(notice.warning ? "p.remark.warning" : "p.remark", notice.text));
}
