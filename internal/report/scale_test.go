package report

import (
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"
)

// BenchmarkThousandScenarios shows that what a Reporter holds does not grow with a run.
func BenchmarkThousandScenarios(b *testing.B) {
	for b.Loop() {
		s := newRun(b, Options{Terminal: io.Discard})
		heapAfter := func(scenarios int) float64 {
			for range scenarios {
				a := s.job(fmt.Sprint("job", s.jobs)).on(pixel)
				for range 12 {
					a.tap("Next")
				}
				a.end()
			}
			for len(s.files.events)+len(s.screen.events) > 0 {
				time.Sleep(time.Millisecond)
			}
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			return float64(memory.HeapAlloc)
		}
		early := heapAfter(100)
		b.ReportMetric(heapAfter(900)/early, "heap-1000/heap-100")
		began := time.Now()
		s.finish()
		b.ReportMetric(time.Since(began).Seconds(), "s/close")
	}
}
