package adb_test

import (
	"image"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"droidscene/adb"
	"droidscene/sim"
)

// BenchmarkWatching gives what each capture costs the phone: the processes that
// it starts, and their processor time by the simulator's costs.
func BenchmarkWatching(b *testing.B) {
	costs, size := sim.USB, image.Pt(1080, 2400)
	cpuOf := map[string]time.Duration{"screencap": costs.Capture, "dumpsys": costs.Tool,
		"gzip": time.Duration(float64(4*size.X*size.Y) / costs.Gzip * float64(time.Second))}
	for name, quirks := range map[string]sim.Quirks{"still": {}, "changing": {Ticker: true}} {
		b.Run(name, func(b *testing.B) {
			phone, d := open(b, sim.PhoneOptions{Size: size, Screen: sim.Trains, Costs: costs, Quirks: quirks}, adb.Options{Format: adb.Gzip})
			capture(b, d)
			var processes, dumps, cpu atomic.Int64
			count := func(cost time.Duration) sim.Fault {
				processes.Add(1)
				cpu.Add(int64(cost))
				return sim.Fault{}
			}
			phone.InterceptLine(func(string) sim.Fault { return count(costs.Shell) })
			phone.Intercept(func(command string) sim.Fault {
				program, _, _ := strings.Cut(command, " ")
				if program == "dumpsys" {
					dumps.Add(1)
				}
				return count(cpuOf[program])
			})
			for b.Loop() {
				capture(b, d)
			}
			b.ReportMetric(float64(processes.Load())/float64(b.N), "processes/op")
			b.ReportMetric(float64(dumps.Load())/float64(b.N), "dumps/op")
			b.ReportMetric(float64(cpu.Load())/1e6/float64(b.N), "phone-cpu-ms/op")
		})
	}
}
