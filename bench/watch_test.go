package main

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestStretchGivesTimeForEachBookingAndMedians(t *testing.T) {
	var o outcome
	for i := range 40 {
		o.readings = append(o.readings, reading{at: time.Duration(i) * time.Second, bookings: i / 2, resident: i})
	}
	assert.Equal(t, reading{at: 2 * time.Second, resident: 15}, o.stretch(5, 10))
}

func TestGoroutinesAreCountedFromAWholeTrace(t *testing.T) {
	var out childOutput
	for _, piece := range []string{"SCHED 0ms:\n  P0: status=1\n  G1: status=4(select) m=nil\n  G2: sta", "tus=6() m=nil\n  G3: status=2() m=0\nfailed\nSCHED 500ms:\n  G1: status=4()\n"} {
		_, _ = io.WriteString(&out, piece)
	}
	assert.EqualValues(t, 2, out.goroutines.Load())
	assert.Equal(t, "failed", out.tail())
}
