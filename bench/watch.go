package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A reading is a running child's state at one moment. Memory and sockets are read only on Linux.
type reading struct {
	at                            time.Duration
	bookings                      int
	resident, sockets, goroutines int
}

var memoryLine = regexp.MustCompile(`(VmHWM|VmRSS):\s+(\d+) kB`)

// watch takes readings of a process until stop is called. The peak comes from
// /proc as well, because the one that wait reports counts this process's memory too.
func watch(pid int, progress func() reading) (stop func() (readings []reading, peak int)) {
	var readings []reading
	var peak int
	done, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(finished)
		for tick := time.Tick(50 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			r := progress()
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			for _, line := range memoryLine.FindAllStringSubmatch(string(status), -1) {
				if kB, _ := strconv.Atoi(line[2]); line[1] == "VmRSS" {
					r.resident = kB << 10
				} else {
					peak = kB << 10
				}
			}
			files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
			for _, file := range files {
				if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
					r.sockets++
				}
			}
			readings = append(readings, r)
		}
	}()
	return func() ([]reading, int) {
		close(done)
		<-finished
		return readings, peak
	}
}

// stretch summarises the readings between two counts of bookings: the medians
// of each quantity, and in at the time that one booking took.
func (o outcome) stretch(from, to int) reading {
	within := slices.DeleteFunc(slices.Clone(o.readings), func(r reading) bool { return r.bookings < from || r.bookings >= to })
	if len(within) == 0 {
		return reading{}
	}
	first, next := within[0], within[len(within)-1]
	if i := slices.IndexFunc(o.readings, func(r reading) bool { return r.bookings >= to }); i >= 0 {
		next = o.readings[i]
	}
	middle := func(quantity func(reading) int) int { return quantity(median(within, quantity)) }
	return reading{
		at:         (next.at - first.at) / time.Duration(max(next.bookings-first.bookings, 1)),
		resident:   middle(func(r reading) int { return r.resident }),
		sockets:    middle(func(r reading) int { return r.sockets }),
		goroutines: middle(func(r reading) int { return r.goroutines }),
	}
}

func median[T any](items []T, quantity func(T) int) T {
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return quantity(a) - quantity(b) })[len(items)/2]
}

// traceGoroutines has Go's runtime list its goroutines on standard error, so that they can be counted from outside.
const traceGoroutines = "GODEBUG=schedtrace=500,scheddetail=1"

var (
	traceLine     = regexp.MustCompile(`^(SCHED |  [PMG]\d+: )`)
	goroutineLine = regexp.MustCompile(`^  G\d+: status=(\d+)`)
)

// childOutput keeps the end of a child's output, and counts the goroutines in any scheduler trace.
type childOutput struct {
	partial    []byte
	lines      []string
	counting   int64
	goroutines atomic.Int64
}

func (o *childOutput) Write(data []byte) (int, error) {
	const dead, kept = "6", 30
	o.partial = append(o.partial, data...)
	for {
		line, rest, whole := bytes.Cut(o.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		o.partial = rest
		switch g := goroutineLine.FindSubmatch(line); {
		case bytes.HasPrefix(line, []byte("SCHED ")):
			o.goroutines.Store(o.counting)
			o.counting = 0
		case g != nil && string(g[1]) != dead:
			o.counting++
		case !traceLine.Match(line):
			o.lines = append(o.lines[max(len(o.lines)-kept, 0):], string(line))
		}
	}
}

func (o *childOutput) tail() string { return strings.Join(o.lines, "\n") }
