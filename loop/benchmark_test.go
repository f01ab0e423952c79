package loop_test

import (
	"image"
	"testing"
	"time"

	"droidscene/loop"
	"droidscene/sim"
)

// BenchmarkBooking compares calling steps one by one, as the Go API and MCP do,
// with naming the next ones, as a scenario does, and with a replay.
func BenchmarkBooking(b *testing.B) {
	timed := func(cache string, oneByOne bool) float64 {
		s := start(b, setup{
			phone: sim.PhoneOptions{Size: image.Pt(1080, 2400), Costs: sim.USB}, model: sim.ModelOptions{Think: time.Second},
			options: loop.Options{Patience: loop.Patience{Grace: 3 * time.Second}}, cache: cache,
		})
		began, calls := time.Now(), booking("Lisbon")
		if oneByOne {
			for _, c := range calls {
				s.must(c)
			}
		} else {
			s.must(calls...)
		}
		return time.Since(began).Seconds()
	}
	for b.Loop() {
		cache := b.TempDir()
		scenario := timed(cache, false)
		b.ReportMetric(timed("", true)/scenario, "one-by-one/scenario")
		b.ReportMetric(timed(cache, true)/scenario, "replay/scenario")
	}
}
