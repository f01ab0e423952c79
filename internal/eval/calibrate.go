package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"droidscene/action"
	"droidscene/adapters"
)

// Calibrate checks that every configured model answers, and that what it says is
// read rightly: it has targets on a drawn screen located, and prints the misses.
// The error wraps adapters.ErrUnavailable, or says what does not fit and which setting would.
func Calibrate(ctx context.Context, w io.Writer, models *adapters.Models) error {
	for _, line := range models.Describe() {
		say(w, "  %s", line)
	}
	frame, questions, err := sample(0).load()
	if err != nil {
		return err
	}
	c := &calibration{w: w, models: models, request: adapters.Request{Frame: frame, OnWarning: notes(w)}}
	misplaced := c.coordinates(ctx, questions)
	if errors.Is(misplaced, adapters.ErrUnavailable) || ctx.Err() != nil {
		return misplaced
	}
	if err := errors.Join(misplaced, c.statements(ctx, questions)); err != nil {
		return err
	}
	c.replay()
	return c.planning(ctx, questions[0])
}

type calibration struct {
	w       io.Writer
	models  *adapters.Models
	request adapters.Request
	answers Tally
}

// A targetProbe is one answer, with where its target really is.
type targetProbe struct {
	adapters.Probe
	want question
}

func (c *calibration) coordinates(ctx context.Context, questions []question) error {
	var probes []targetProbe
	for _, q := range questions {
		if q.kind != locate {
			continue
		}
		probe, err := c.models.Probe(ctx, c.request, q.text)
		if err != nil {
			return fmt.Errorf("locating %s: %w", q.text, err)
		}
		probes = append(probes, targetProbe{probe, q})
		say(c.w, "  locate %s: %s", q.text, probes[len(probes)-1].outcome())
	}
	if probes[0].Reasoned {
		notes(c.w)("the model thinks before it answers although reasoning is off, which is slow; docs/models.md lists each server's switch")
	}
	configured := probes[0].Family
	if configured != nil && hits(probes, *configured) == len(probes) {
		for _, s := range probes {
			spot, _ := s.ReadAs(*configured)
			c.answers.scoreBasis(spot.Evidence, spot.Anchors, s.want.anchors)
		}
		return c.absentTarget(ctx, questions[len(questions)-1])
	}
	problem := "the model has no family, so it cannot be asked where things are"
	if configured != nil {
		problem = fmt.Sprintf("taps would go astray: the model hit %d of %d targets", hits(probes, *configured), len(probes))
	}
	return fmt.Errorf("%s; %s", problem, advise(probes))
}

func (s targetProbe) outcome() string {
	if s.Family == nil {
		return fmt.Sprintf("it said %.80q", s.Reply)
	}
	spot, err := s.ReadAs(*s.Family)
	if err != nil {
		return fmt.Sprintf("%v; it said %.80q", err, s.Reply)
	}
	return fmt.Sprintf("%s, %d px from its middle", map[bool]string{true: "hit", false: "missed"}[spot.Center().In(s.want.box)], miss(spot.Box, s.want.box))
}

func (c *calibration) statements(ctx context.Context, questions []question) error {
	var fault error
	for _, q := range questions {
		if q.kind < holds {
			continue
		}
		a, err := ask(ctx, c.w, c.models, c.request.Frame, q, Options{})
		if err != nil {
			return err
		}
		if c.answers.add(a); a.Right == 0 {
			say(c.w, "  judge a %s: wrong; %s", kindNames[q.kind], a.said)
			fault = errors.New("assertions cannot be trusted: the model did not judge simple statements rightly; `droidscene eval` measures how often")
		} else {
			say(c.w, "  judge a %s: right, in %.1f s", kindNames[q.kind], a.Times[0].Seconds())
		}
	}
	return fault
}

// absentTarget is no failure, since some families have no way to say "not found".
func (c *calibration) absentTarget(ctx context.Context, q question) error {
	a, err := ask(ctx, c.w, c.models, c.request.Frame, q, Options{})
	if a.Right == 1 {
		say(c.w, "  locate %s: rightly not found", q.text)
	} else if err == nil {
		notes(c.w)(fmt.Sprintf("%s is not on the screen, and the model did not say so; put an aiWaitFor or aiAssert before any tap whose target may be missing", q.text))
	}
	return err
}

// replay says how well the answers so far would replay.
func (c *calibration) replay() {
	t := c.answers
	say(c.w, "  replay: of %d answers, %d gave evidence, %d gave anchors, and %d gave the right anchors", t.Answers, t.WithEvidence, t.WithAnchors, t.AnchorsRight)
	if t.WithEvidence < t.Answers {
		notes(c.w)("without evidence a verdict is never replayed, and a tap only on an unchanged screen")
	} else if t.AnchorsRight < t.Answers {
		notes(c.w)("without the right anchors, fewer answers are replayed on screens whose content changes")
	}
}

// planning asks for one round. A planner that places its own taps may have another convention than the locator.
func (c *calibration) planning(ctx context.Context, q question) error {
	offered := slices.DeleteFunc(slices.Clone(action.Builtin), func(d *action.Def) bool { return !d.Planner })
	planning, err := c.models.Plan(adapters.Goal{Prompt: action.Prompt{Text: "tap " + q.text}, Actions: offered})
	if errors.Is(err, adapters.ErrCannotPlan) {
		notes(c.w)(fmt.Sprintf("ai steps will fail, since %v", err))
		return nil
	} else if err != nil {
		return err
	}
	d, err := planning.Next(ctx, c.request, adapters.Progress{})
	if err != nil {
		return fmt.Errorf("planning: %w", err)
	}
	for _, move := range d.Moves {
		if spot, placed := move.Spots["locate"]; placed && move.Call.Name() == action.Tap && !spot.Center().In(q.box) {
			return fmt.Errorf("the planner's tap on %s missed by %d px; check its family", q.text, miss(spot.Box, q.box))
		}
	}
	say(c.w, "  plan a tap: the reply could be read")
	return nil
}
