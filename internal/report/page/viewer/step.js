// @ts-check

/** @param {ShownStep} step @param {Move | undefined} move @param {boolean} chosen whether the reader picked the move */
function stepFigures(step, move, chosen) {
  const before = move?.before || step.before;
  const after = (chosen ? move?.after : step.after || move?.after);
  const acted = before && figure("Before", move?.label ?? "", before, move?.before ? move : undefined);
  if (step.comparison && !chosen) return [move && acted, ...comparedFigures(step.comparison)];
  if (!move && (!before || !after || after === before)) {
    const only = before || after;
    return [only ? figure("Screen", "", only) : el("p.muted.frameless", "This step has no frame.")];
  }
  return [acted, after && figure("After", after === before ? "nothing changed" : "", after)];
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
  const tokens = (call.input_tokens || call.output_tokens) && `${call.input_tokens ?? 0} in, ${call.output_tokens ?? 0} out`;
  const title = dotted(call.model, duration(call.ms), tokens, call.error && "failed",
    call.shared && "shared with another device", call.unused && "asked ahead and not used");
  return fold([el("b", call.kind), " ", el("span.muted", title)], open || Boolean(call.error),
    call.error && el("p.remark.warning", call.error),
    call.reasoning && el("p.thought", call.reasoning),
    call.reply && el("pre", call.reply),
  );
}

/** @param {ShownStep} step @param {Move | undefined} shown @param {(move: number) => string} addressOf */
function moveList(step, shown, addressOf) {
  return el("div.moves", (step.moves ?? []).map((move, i) => attrs(link("a", addressOf(i + 1),
    el("span.number", String(i + 1)),
    el("span", move.label, move.replayed && el("span.tag", "replayed"), move.thought && el("span.muted.why", move.thought)),
  ), { "aria-current": String(move === shown) })));
}

/** The move whose touch stands for the step: the last if it failed, else the first. @param {ShownStep} step */
function tellingMove(step) {
  return step.failure ? step.moves?.at(-1) : step.moves?.[0];
}

function switchZoom() {
  document.body.classList.toggle("zoomed");
}

/** @param {Scenario} scenario @param {Attempt} attempt @param {ShownStep} step @param {number} moveNumber 0 for the whole step */
function stepView(scenario, attempt, step, moveNumber) {
  const moves = step.moves ?? [], calls = step.calls ?? [];
  const chosen = moves[moveNumber - 1];
  const move = chosen ?? tellingMove(step);
  const thought = step.thought || (moves.length === 1 && moves[0].thought);
  const replay = replayWords(step);
  const figures = el("div.figures", stepFigures(step, move, Boolean(chosen)));
  figures.addEventListener("click", switchZoom);
  return el("div.step",
    figures,
    el("div.facts",
      el("p.muted", dotted(`Step ${step.index}`, step.task)),
      link("a.heading", address(scenario, attempt, step), mark(step.status), el("h2", step.label || step.name)),
      step.failure ? failureNote(step.failure, step.status, step.place) : sourceLines(step.place),
      step.status === "unfinished" && el("p.remark.warning", "This step began, and nothing more was heard of it."),
      remarks((step.notes ?? []).map((text) => ({ text }))),
      thought && !step.failure?.message.includes(thought) && part("Reasoning", el("p.thought", thought)),
      moves.length > 1 && part("Actions", moveList(step, chosen, (n) => address(scenario, attempt, step, n))),
      step.value !== undefined && step.value !== thought && step.name !== "aiAssert" && part("Result", el("pre", typeof step.value === "string" ? step.value : JSON.stringify(step.value, null, 2))),
      step.status !== "unfinished" && part(dotted(duration(step.cost.ms), count(step.cost.calls, "model call"), count(step.cost.input_tokens + step.cost.output_tokens, "token")),
        timeSplit(step.cost),
        replay && el("p.replay", replay),
      ),
      calls.length && part("Raw replies", calls.map((call) => exchange(call, calls.length === 1))),
    ),
  );
}
