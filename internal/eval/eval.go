// Package eval measures a model: how well it does on labelled screens, and
// whether its coordinates are read in the right convention.
package eval

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/event"
	"droidscene/internal/report/text"
	"droidscene/screen"
)

// Options choose what Run scores.
type Options struct {
	Folder     string  // labelled screens; empty uses the simulator's
	Limit      int     // at most this many questions; 0 asks all
	Shrink     float64 // as adapters.Request.Shrink
	DeepLocate bool
	Verbose    bool // print every answer, not only the wrong ones
}

// A Score holds a Tally for each sort of question: targets, absent targets, true statements and false ones.
type Score [kinds]Tally

// A Tally sums up the answers to some questions.
type Tally struct {
	Asked, Right                  int
	Unusable                      int // no reply could be read; never counted as right
	Answers, WithEvidence         int // spots and verdicts, and those that said what they rest on
	WithAnchors                   int
	AnchorsLabelled, AnchorsRight int // answers whose right anchors are known, and those that gave them
	Calls                         int
	InputTokens, OutputTokens     int
	Times                         []time.Duration
}

// Run scores the models and prints a table. Wrong answers are no error; a bad
// folder is, and so is a model that is out of reach.
func Run(ctx context.Context, w io.Writer, models *adapters.Models, o Options) (score Score, err error) {
	var screens []labelledScreen
	for seed := range uint64(sampleScreens) {
		screens = append(screens, sample(seed))
	}
	if o.Folder != "" {
		if screens, err = readFolder(o.Folder); err != nil {
			return score, err
		}
	}
	for _, line := range models.Describe() {
		say(w, "%s", line)
	}
	if err := models.CanLocate(); err != nil {
		say(w, "Only statements are scored: %v.", err)
	}
	err = score.gather(ctx, w, models, screens, o)
	score.print(w)
	return score, err
}

func (s *Score) gather(ctx context.Context, w io.Writer, models *adapters.Models, screens []labelledScreen, o Options) error {
	asked := 0
	for _, each := range screens {
		frame, questions, err := each.load()
		if err != nil {
			return err
		}
		for _, q := range questions {
			if q.kind <= absent && models.CanLocate() != nil {
				continue
			}
			a, err := ask(ctx, w, models, frame, q, o)
			if err != nil {
				return err
			}
			if s[q.kind].add(a); o.Verbose || a.Right == 0 {
				say(w, "%-5s  %s, %s %q: %s", map[int]string{0: "wrong", 1: "right"}[a.Right], each.name, kindNames[q.kind], q.text, a.said)
			}
			if asked++; asked == o.Limit {
				return nil
			}
		}
	}
	return nil
}

// An answer is the tally of one question.
type answer struct {
	Tally
	said string
}

// ask returns an error only if it is of no use to go on.
func ask(ctx context.Context, w io.Writer, models *adapters.Models, frame *screen.Frame, q question, o Options) (a answer, err error) {
	var took time.Duration
	r := adapters.Request{Frame: frame, Shrink: o.Shrink, OnWarning: notes(w), OnCall: func(x event.Exchange) {
		a.add(answer{Tally: Tally{Calls: 1, InputTokens: x.InputTokens, OutputTokens: x.OutputTokens}})
		took += x.Took.Duration()
	}}
	var right bool
	var evidence action.Evidence
	var anchors action.Anchors
	if q.kind <= absent {
		var spot action.Spot
		spot, err = models.Locate(ctx, r, action.Prompt{Text: q.text, DeepLocate: o.DeepLocate})
		right, evidence, anchors, a.said = spot.Center().In(q.box), spot.Evidence, spot.Anchors, fmt.Sprint("pointed at ", spot.Center())
		if q.kind == locate {
			a.said += fmt.Sprintf(", %d px from the middle of %v", miss(spot.Box, q.box), q.box)
		}
	} else {
		var verdict adapters.Answer
		verdict, err = models.Extract(ctx, r, adapters.Query{Type: adapters.Statement, Prompt: action.Prompt{Text: q.text}})
		right, evidence, anchors, a.said = verdict.Value == (q.kind == holds), verdict.Evidence, verdict.Anchors, fmt.Sprintf("said %v: %.200q", verdict.Value, verdict.Thought)
	}
	_, notFound := errors.AsType[*adapters.NotFoundError](err)
	_, unusable := errors.AsType[*adapters.ReplyError](err)
	switch {
	case notFound || unusable:
		right, a.said = notFound && q.kind == absent, err.Error()
	case err != nil:
		return a, err
	}
	a.Asked, a.Right, a.Unusable, a.Times = 1, count(right), count(unusable), []time.Duration{took}
	if err == nil {
		a.scoreBasis(evidence, anchors, q.anchors)
	}
	return a, nil
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func middle(box image.Rectangle) image.Point { return action.Spot{Box: box}.Center() }

// miss is the distance between the middles of two boxes.
func miss(got, want image.Rectangle) int {
	d := middle(got).Sub(middle(want))
	return int(math.Round(math.Hypot(float64(d.X), float64(d.Y))))
}

func (t *Tally) add(a answer) {
	t.Asked += a.Asked
	t.Right += a.Right
	t.Unusable += a.Unusable
	t.Answers += a.Answers
	t.WithEvidence += a.WithEvidence
	t.WithAnchors += a.WithAnchors
	t.AnchorsLabelled += a.AnchorsLabelled
	t.AnchorsRight += a.AnchorsRight
	t.Calls += a.Calls
	t.InputTokens += a.InputTokens
	t.OutputTokens += a.OutputTokens
	t.Times = append(t.Times, a.Times...)
}

func (s *Score) print(w io.Writer) {
	var all Tally
	for _, t := range s {
		all.add(answer{Tally: t})
	}
	if all.Asked == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nquestion\tright\taccuracy\tunusable\tevidence\tanchors\tanchors right\tcalls\ttokens in\ttokens out\tmedian\tslowest")
	for k, t := range s {
		t.print(table, kindNames[k])
	}
	all.print(table, "all")
	_ = table.Flush()
}

func (t Tally) print(w io.Writer, name string) {
	if t.Asked == 0 {
		return
	}
	times := slices.Sorted(slices.Values(t.Times))
	fmt.Fprintf(w, "%s\t%d/%d\t%s\t%d\t%s\t%s\t%s\t%d\t%d\t%d\t%.2f s\t%.2f s\n", name, t.Right, t.Asked, percent(t.Right, t.Asked), t.Unusable,
		percent(t.WithEvidence, t.Answers), percent(t.WithAnchors, t.Answers), percent(t.AnchorsRight, t.AnchorsLabelled),
		t.Calls, t.InputTokens, t.OutputTokens, times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d%%", 100*part/whole)
}

// notes prints the notices that come with a model's calls.
func notes(w io.Writer) func(string) { return func(notice string) { say(w, "  note: %s", notice) } }

// say prints one line. A model's words may be in it, and must not steer the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, text.Clean(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")))
}
