package main

import (
	"context"
	_ "embed"
	"fmt"
	"image"
	"time"

	"droidscene/sim"
)

var (
	//go:embed scenarios/steps.yaml
	steps string
	//go:embed scenarios/goals.yaml
	goals string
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

// book runs a scenario twice on a phone with realistic costs.
func (b *bench) book(ctx context.Context, with runner, scenario string, size image.Point, think time.Duration) (runs [2]outcome, err error) {
	phone := sim.PhoneOptions{Size: size, Density: 420 * size.X / usualScreen.X, Costs: profiles[b.profile]}
	var rounds [2][]outcome
	for range b.rounds {
		err := b.trial(sim.Options{Phones: b.phones(1, phone), Model: sim.ModelOptions{Think: think}}, map[string]string{file: scenario}, func(t *trial) error {
			runs, err := t.twice(ctx, 1, with(t, file)...)
			rounds[0], rounds[1] = append(rounds[0], runs[0]), append(rounds[1], runs[1])
			return err
		})
		if err != nil {
			return runs, err
		}
	}
	for i := range runs {
		runs[i] = median(rounds[i], func(o outcome) int { return int(o.wall) })
	}
	return runs, nil
}

func (b *bench) speed(ctx context.Context) error {
	midscene, err := b.findPeer(ctx)
	if err != nil {
		return err
	}
	columns := []any{"Scenario, model", "Run", "Time", "Calls", "CPU", "Memory"}
	if midscene != nil {
		columns = append(columns, "Midscene: time", "Calls", "CPU", "Memory", "Speed-up")
	}
	header(columns...)
	for _, c := range []struct {
		name, scenario string
		think          time.Duration
	}{{"steps, instant", steps, 0}, {"steps, 2 s", steps, 2 * time.Second}, {"goals, 2 s", goals, 2 * time.Second}} {
		ours, err := b.book(ctx, b.droidscene, c.scenario, usualScreen, c.think)
		var theirs [2]outcome
		if err == nil && midscene != nil {
			theirs, err = b.book(ctx, midscene.command, c.scenario, usualScreen, c.think)
		}
		if err != nil {
			return err
		}
		for i, name := range runNames {
			cells := append([]any{c.name, name}, ours[i].cells()...)
			if midscene != nil {
				cells = append(append(cells, theirs[i].cells()...), ratio(theirs[i].wall, ours[i].wall))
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
	for _, size := range []image.Point{usualScreen, {1440, 3120}} {
		runs, err := b.book(ctx, b.droidscene, steps, size, 0)
		if err != nil {
			return err
		}
		for i, o := range runs {
			row(fmt.Sprintf("%dx%d", size.X, size.Y), runNames[i], millis(o.wall/stepCount), millis(o.cpu/stepCount), megabytes(o.peak))
		}
	}
	return nil
}
