package main

import (
	"cmp"
	"context"
	_ "embed"
	"image"
	"time"

	"droidscene/sim"
)

var (
	//go:embed scenarios/steps.yaml
	steps string
	//go:embed scenarios/goals.yaml
	goals string
	//go:embed scenarios/habits.yaml
	habits string
)

const (
	stepCount   = 12
	destination = "Porto"
	file        = "scenario.yaml"
)

var usualScreen = image.Pt(1080, 2400)

// A runner gives the command that runs a file.
type runner func(t *trial, file string) []string

func (b *bench) droidscene(_ *trial, file string) []string { return []string{b.binary, "run", file} }

// A workload is a scenario with the app and the model that it meets.
type workload struct {
	name, scenario string
	think          time.Duration
	live           bool // one line of each page differs on every run
	photos         bool
	size           image.Point // default: usualScreen
}

// book runs a workload so many times with one cache, on a phone with realistic costs.
func (b *bench) book(ctx context.Context, with runner, w workload, times int) ([]outcome, error) {
	size := cmp.Or(w.size, usualScreen)
	phone := sim.PhoneOptions{Size: size, Density: 420 * size.X / usualScreen.X, Costs: profiles[b.profile]}
	rounds := make([][]outcome, times)
	for range b.rounds {
		err := b.trial(sim.Options{Phones: b.phones(1, phone), Model: sim.ModelOptions{Think: w.think}}, map[string]string{file: w.scenario}, func(t *trial) error {
			for i, visitors := range []int{87, 214, 1309}[:times] {
				content := sim.Content{Photos: w.photos}
				if w.live {
					content.Visitors = visitors
				}
				t.Phone.SetQuirks(sim.Quirks{Content: content})
				o, err := t.run(ctx, 1, with(t, file)...)
				if err != nil {
					return err
				}
				rounds[i] = append(rounds[i], o)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	runs := make([]outcome, times)
	for i := range runs {
		runs[i] = median(rounds[i], func(o outcome) int { return int(o.wall) })
	}
	return runs, nil
}

const usualThink = 2 * time.Second

func (b *bench) speed(ctx context.Context) error {
	return b.compare(ctx,
		workload{name: "habits, 2 s", scenario: habits, think: usualThink},
		workload{name: "habits, 2 s, live with photos", scenario: habits, think: usualThink, live: true, photos: true},
		workload{name: "steps, instant", scenario: steps})
}

func (b *bench) styles(ctx context.Context) error {
	return b.compare(ctx, workload{name: "steps, 2 s", scenario: steps, think: usualThink}, workload{name: "goals, 2 s", scenario: goals, think: usualThink})
}

func (b *bench) compare(ctx context.Context, workloads ...workload) error {
	midscene, err := b.findPeer(ctx)
	if err != nil {
		return err
	}
	columns := []any{"File, model, app", "Run", "Time", "Calls", "CPU", "Memory"}
	if midscene != nil {
		columns = append(columns, "Midscene: time", "Calls", "CPU", "Memory", "Speed-up")
	}
	header(columns...)
	for _, w := range workloads {
		ours, err := b.book(ctx, b.droidscene, w, len(runNames))
		var theirs []outcome
		if err == nil && midscene != nil {
			theirs, err = b.book(ctx, midscene.command, w, 2) // its cache is complete after one run
		}
		if err != nil {
			return err
		}
		for i, o := range ours {
			cells := append([]any{w.name, runNames[i]}, o.cells()...)
			if midscene != nil {
				same := theirs[min(i, 1)]
				cells = append(append(cells, same.cells()...), ratio(same.wall, o.wall))
			}
			row(cells...)
		}
	}
	return nil
}

func (o outcome) cells() []any {
	return []any{seconds(o.wall), o.calls, seconds(o.cpu), megabytes(o.peak)}
}

func (b *bench) check(ctx context.Context) error {
	header("Command", "Time, median of 21")
	return b.trial(sim.Options{}, map[string]string{file: steps}, func(t *trial) error {
		var runs []outcome
		for range 21 {
			o, err := t.run(ctx, 0, b.binary, "check", file)
			if err != nil {
				return err
			}
			runs = append(runs, o)
		}
		row("`droidscene check steps.yaml`", millis(median(runs, func(o outcome) int { return int(o.wall) }).wall))
		return nil
	})
}

func (b *bench) screen(ctx context.Context) error {
	header("Screen", "Run", "Time a step", "CPU a step", "Memory")
	for _, w := range []workload{
		{name: "1080x2400", scenario: steps},
		{name: "1080x2400 with photos", scenario: steps, photos: true},
		{name: "1440x3120 with photos", scenario: steps, photos: true, size: image.Pt(1440, 3120)},
	} {
		runs, err := b.book(ctx, b.droidscene, w, len(runNames))
		if err != nil {
			return err
		}
		for i, o := range runs {
			row(w.name, runNames[i], millis(o.wall/stepCount), millis(o.cpu/stepCount), megabytes(o.peak))
		}
	}
	return nil
}
