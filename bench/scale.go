package main

import (
	"context"
	"fmt"
	"image"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"droidscene/sim"
)

const (
	opening = "android:\ntasks:\n  - name: Book tickets\n    flow:\n"
	// noWatch is for phones that take no time, where the watch time would hide all else.
	noWatch = "agent:\n  watchAfterAction: 0\n"
	// lap books a ticket, from the home screen and back to it.
	lap = `      - aiTap: the Find trains button
      - aiTap: the Book button for Porto
      - aiTap: the Confirm button
      - aiAssert: the total is "€59.00"
      - aiTap: the Done button
`
	// checks make a lap up to ten steps.
	checks = `      - aiAssert: the home screen is shown
      - aiAssert: the Alps card is visible
      - aiAssert: the spinner is not visible
      - aiString: the greeting
      - aiBoolean: is the keyboard visible?
`
	lapSteps = 10
)

var smallerScreen, tinyScreen = image.Pt(720, 1600), image.Pt(180, 400)

func (b *bench) long(ctx context.Context) error {
	const laps, part = 500 / lapSteps, 100 / lapSteps
	header("Run", "Steps", "Time a step", "Memory")
	lab := sim.Options{Phones: b.phones(1, sim.PhoneOptions{Size: smallerScreen, Screen: sim.Home})}
	return b.trial(lab, map[string]string{file: noWatch + opening + strings.Repeat(lap+checks, laps)}, func(t *trial) error {
		for _, name := range runNames {
			o, err := t.run(ctx, laps, b.droidscene(t, file)...)
			if err != nil {
				return err
			}
			for from := 0; from < laps; from += laps - part {
				r := o.stretch(max(from, 1), from+part)
				row(name, fmt.Sprintf("%d–%d", from*lapSteps+1, (from+part)*lapSteps), millis(r.at/lapSteps), megabytes(r.resident))
			}
		}
		return nil
	})
}

// assertions is a scenario of n different assertions. All such share one cache.
func assertions(n int) string {
	lines := []string{noWatch, "  cache:\n    id: shared\n", opening}
	for i := range n {
		lines = append(lines, fmt.Sprintf("      - aiAssert: the screen does not show \"error %d\"\n", i))
	}
	return strings.Join(lines, "")
}

// cache fills the cache through the binary itself, and then replays the same few entries from it.
func (b *bench) cache(ctx context.Context) error {
	const replayed = 500
	header("Entries", "On disk", "Calls", "Time a step", "Memory")
	for _, entries := range []int{replayed, 5000} {
		lab := sim.Options{Phones: b.phones(1, sim.PhoneOptions{Size: tinyScreen, Screen: sim.Trains})}
		err := b.trial(lab, map[string]string{"fill.yaml": assertions(entries), file: assertions(replayed)}, func(t *trial) error {
			for range 2 { // a verdict is replayed once two runs agree on it
				if _, err := t.run(ctx, 0, b.droidscene(t, "fill.yaml")...); err != nil {
					return err
				}
			}
			size, err := folderSize(filepath.Join(t.dir, "droidscene_run", "cache"))
			if err != nil {
				return err
			}
			o, err := t.run(ctx, 0, b.droidscene(t, file)...)
			if err == nil {
				row(entries, megabytes(size), o.calls, millis(o.wall/replayed), megabytes(o.peak))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func folderSize(dir string) (total int, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += int(info.Size())
		}
		return err
	})
	return total, err
}

func (b *bench) farm(ctx context.Context) error {
	header("Phones", "Time", "Calls", "CPU", "Memory", "For each further phone")
	var alone int
	for _, n := range []int{1, 8, 64} {
		phone := sim.PhoneOptions{Size: usualScreen, Density: 420, Costs: profiles[b.profile], Screen: sim.Home}
		lab := sim.Options{Phones: b.phones(n, phone), Model: sim.ModelOptions{Think: 2 * time.Second}}
		err := b.trial(lab, map[string]string{file: opening + lap}, func(t *trial) error {
			o, err := t.run(ctx, n, b.binary, "run", "--device", "all", "--each-device", file)
			if err != nil {
				return err
			}
			if n == 1 {
				alone = o.peak
			}
			row(append(append([]any{n}, o.cells()...), megabytes((o.peak-alone)/max(n-1, 1)))...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) soak(ctx context.Context) error {
	const scenarios, phones, part = 1000, 16, 200
	header("Scenarios", "Time a scenario", "Memory", "Goroutines", "Sockets")
	files := map[string]string{}
	for n := range scenarios {
		files[fmt.Sprintf("%04d.yaml", n)] = noWatch + opening + lap
	}
	return b.trial(sim.Options{Phones: b.phones(phones, sim.PhoneOptions{Size: tinyScreen, Screen: sim.Home})}, files, func(t *trial) error {
		t.env = append(t.env, traceGoroutines)
		o, err := t.run(ctx, scenarios, b.binary, "run", "--device", "all", ".")
		if err != nil {
			return err
		}
		for from := 0; from < scenarios; from += part {
			r := o.stretch(max(from, 1), from+part)
			var sockets any = r.sockets
			if r.resident == 0 {
				sockets = unmeasured
			}
			row(fmt.Sprintf("%d–%d", from+1, from+part), millis(r.at*phones), megabytes(r.resident), r.goroutines, sockets)
		}
		return nil
	})
}
