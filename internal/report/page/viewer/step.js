// @ts-check

/** @param {ShownStep} step @param {Move | undefined} chosen the action that the reader picked, if any */
function stepFigures(step, chosen) {
  const moves = step.moves ?? [], move = chosen ?? leadMove(step);
  const before = move?.before || step.before;
  const which = move && moves.length > 1 ? `action ${moves.indexOf(move) + 1}` : "";
  const acted = before && figure("Before", dotted(which, move?.label), before, move?.before ? move : undefined);
  if (step.comparison && !chosen) return [move && step.after && acted, ...comparedFigures(step, step.comparison)];
  if (!move && (!before || !step.after || step.after === before)) {
    const only = before || step.after;
    return only ? [figure("Screen", "", only)] : [];
  }
  // The step's last frame belongs to its last action only.
  const isLast = !move || move === moves.at(-1), after = isLast ? step.after || move?.after : move.after;
  return [
    acted,
    after && figure("After", dotted(which, after === before && "nothing changed"), after),
    !chosen && !isLast && step.after && figure("At the end", `after action ${moves.length}`, step.after),
  ];
}

/** @param {ShownStep} step */
function replayWords({ replay }) {
  const hits = replay?.hits ?? 0, misses = replay?.misses ?? 0;
  const why = replay?.why ? `: ${replay.why}` : "";
  if (hits && !misses) return "Replayed from the cache";
  if (hits) return `${hits} of ${hits + misses} answers replayed, the rest not${why}`;
  return (misses || why) && `Not replayed${why}`;
}

/** @param {Exchange} call @param {boolean} open */
function exchange(call, open) {
  const tokens = (call.input_tokens || call.output_tokens) && `${call.input_tokens ?? 0} in${call.cached_tokens ? ` (${call.cached_tokens} cached)` : ""}, ${call.output_tokens ?? 0} out`;
  const cancelled = call.cancelled || (call.unused && call.error?.includes("context canceled")); // as the first release recorded it
  const error = cancelled ? undefined : call.error;
  const title = dotted(call.model, duration(call.ms), tokens, error && "failed", call.shared && "answered by an identical call",
    cancelled ? "asked ahead, then not needed" : call.unused && "asked ahead and not used");
  return fold([el("b", call.kind), " ", el("span.muted", title)], open || Boolean(error),
    error && el("p.notice.warning", error),
    call.reasoning && el("p.thought", call.reasoning),
    call.reply && el("pre", call.reply),
  );
}

/** @param {ShownStep} step @param {(move: number) => string} addressOf */
function moveList(step, addressOf) {
  return el("div.moves", (step.moves ?? []).map((move, i) => link("a", addressOf(i + 1),
    el("span.number", String(i + 1)),
    el("span", move.label, move.replayed && el("span.tag", "replayed"),
      el("span.muted.why", move.thought || (move.replayed && "As in the run that was recorded.")),
      move.why && el("span.muted.why", `Not replayed: ${move.why}`)),
  )));
}

/** The move whose touch stands for the step: the last if it failed, else the first. @param {ShownStep} step */
function leadMove(step) {
  return step.failure ? step.moves?.at(-1) : step.moves?.[0];
}

function switchZoom() {
  document.body.classList.toggle("zoomed");
}

/**
 * Shows one action of the step in view. The rest stays, and with it the focus and the replies that are open.
 * @param {Element} view @param {ShownStep} step @param {Move | undefined} chosen
 */
function showMove(view, step, chosen) {
  const figures = stepFigures(step, chosen).filter((f) => f instanceof HTMLElement);
  view.querySelector(".step > .figures")?.replaceChildren(...figures);
  reveal(view.querySelectorAll(".step [data-frame]")); // at once, so that going through steps does not flicker
  view.querySelectorAll(".moves a").forEach((row, i) => {
    attrs(row, { "aria-current": String(step.moves?.[i] === (chosen ?? leadMove(step))) });
    // Where the frames are above the list, they are what the reader wants to see.
    if (chosen && step.moves?.[i] === chosen) (isStacked() ? view.querySelector(".step > .figures") : row)?.scrollIntoView({ block: "nearest" });
  });
}

function isStacked() {
  return document.body.classList.contains("zoomed") || matchMedia("(max-width: 900px)").matches;
}

/** @param {Scenario} scenario @param {Attempt} attempt @param {ShownStep} step */
function stepView(scenario, attempt, step) {
  const moves = step.moves ?? [], calls = step.calls ?? [];
  const thought = step.thought || (moves.length === 1 && moves[0].thought);
  const replay = replayWords(step);
  const figures = el("div.figures");
  figures.addEventListener("click", switchZoom);
  return el("div.step",
    el("div.facts.head",
      el("p.muted", dotted(`Step ${step.index}`, step.task)),
      link("a.heading", address(scenario, attempt, step), mark(step.status), el("h2", step.label || step.name)),
      step.failure ? failureNote(step.failure, step.status, step.place) : sourceLines(step.place),
    ),
    figures,
    el("div.facts",
      step.status === "unfinished" && el("p.notice.warning", "This step had not ended when the report was written."),
      noticeList((step.notes ?? []).map((text) => ({ text }))),
      thought && !step.failure?.message.includes(thought) && part("Reasoning", el("p.thought", thought)),
      moves.length > 1 && part("Actions", moveList(step, (n) => address(scenario, attempt, step, n))),
      step.value !== undefined && step.value !== thought && step.name !== "aiAssert" && part("Result", el("pre", typeof step.value === "string" ? step.value : JSON.stringify(step.value, null, 2))),
      step.status !== "unfinished" && part(dotted(duration(step.cost.ms), count(step.cost.calls, "model call"), count(step.cost.input_tokens + step.cost.output_tokens, "token")),
        timeSplit(step.cost),
        replay && el("p.replay", replay),
      ),
      calls.length && part("Raw replies", calls.map((call) => exchange(call, calls.length === 1))),
    ),
  );
}
