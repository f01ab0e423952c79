package eval

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/screen"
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
	c := calibration{w, models, frame}
	misplaced := c.coordinates(ctx, questions)
	if errors.Is(misplaced, adapters.ErrUnavailable) || ctx.Err() != nil {
		return misplaced
	}
	if err := errors.Join(misplaced, c.statements(ctx, questions)); err != nil {
		return err
	}
	return c.planning(ctx, questions[0])
}

type calibration struct {
	w      io.Writer
	models *adapters.Models
	frame  *screen.Frame
}

// A shot is one answer, with where its target really is.
type shot struct {
	adapters.Probe
	want image.Rectangle
}

func (c calibration) coordinates(ctx context.Context, questions []question) error {
	var shots []shot
	for _, q := range questions {
		if q.kind != locate {
			continue
		}
		probe, err := c.models.Probe(ctx, adapters.Request{Frame: c.frame}, q.text)
		if err != nil {
			return fmt.Errorf("locating %s: %w", q.text, err)
		}
		shots = append(shots, shot{probe, q.box})
		say(c.w, "  locate %s: %s", q.text, shots[len(shots)-1].outcome())
	}
	configured := shots[0].Family
	if configured != nil && hits(shots, *configured) == len(shots) {
		return nil
	}
	problem := "the model has no family, so it cannot be asked where things are"
	if configured != nil {
		problem = fmt.Sprintf("taps would go astray: the model hit %d of %d targets", hits(shots, *configured), len(shots))
	}
	return fmt.Errorf("%s; %s", problem, advise(shots))
}

func (s shot) outcome() string {
	if s.Family == nil {
		return fmt.Sprintf("it said %.80q", s.Reply)
	}
	box, err := s.ReadAs(*s.Family)
	if err != nil {
		return fmt.Sprintf("%v; it said %.80q", err, s.Reply)
	}
	return fmt.Sprintf("%s, %d px from its middle", map[bool]string{true: "hit", false: "missed"}[middle(box).In(s.want)], miss(box, s.want))
}

func (c calibration) statements(ctx context.Context, questions []question) error {
	var fault error
	for _, q := range questions {
		if q.kind < holds {
			continue
		}
		a, err := ask(ctx, c.models, c.frame, q, Options{})
		if err != nil {
			return err
		}
		switch {
		case a.Right == 0:
			say(c.w, "  judge a %s: wrong; %s", kindNames[q.kind], a.said)
			fault = errors.New("assertions cannot be trusted: the model did not judge simple statements rightly; `droidscene eval` measures how often")
		case a.WithEvidence == 0:
			say(c.w, "  judge a %s: right, but with no evidence, so replay will not keep such answers", kindNames[q.kind])
		default:
			say(c.w, "  judge a %s: right, in %.1f s", kindNames[q.kind], a.Times[0].Seconds())
		}
	}
	return fault
}

// planning asks for one round. A planner that places its own taps may have another convention than the locator.
func (c calibration) planning(ctx context.Context, q question) error {
	offered := slices.DeleteFunc(slices.Clone(action.Builtin), func(d *action.Def) bool { return !d.Planner })
	planning, err := c.models.Plan(adapters.Goal{Prompt: action.Prompt{Text: "tap " + q.text}, Actions: offered})
	if err != nil {
		return err
	}
	d, err := planning.Next(ctx, adapters.Request{Frame: c.frame}, adapters.Progress{})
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
