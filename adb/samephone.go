package adb

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An Endpoint is one way to reach a phone. A phone may have several: a cable,
// host:port and the name that wireless debugging gives it, on any number of servers.
type Endpoint struct {
	Server *Server
	Listing
}

// OverNetwork reports whether a serial is a host:port, or a name from wireless debugging.
func OverNetwork(serial string) bool {
	return IsNetworkSerial(serial) || strings.Contains(serial, "._adb")
}

// onCable is false for "emulator-N" too, which is adb's name for whatever answers on certain local ports.
func onCable(serial string) bool {
	return !OverNetwork(serial) && !strings.HasPrefix(serial, "emulator-")
}

// MayBeSame reports whether two endpoints could lead to one phone, going by their listings alone.
func (e Endpoint) MayBeSame(other Endpoint) bool {
	if e.Server.Addr == other.Server.Addr && (e.Serial == other.Serial || onCable(e.Serial) && onCable(other.Serial)) {
		return false
	}
	return e.Model == other.Model || e.Model == "" || other.Model == ""
}

// markTimeout bounds each of the quick commands that compare phones.
const markTimeout = 5 * time.Second

// SamePhones finds the endpoints that lead to one phone. For each, phone holds the
// index of the first endpoint of its phone, and errs says why that could not be found out.
//
// Emulators and cheap phones share their ro.serialno, so an equal one is only a
// hint. The proof is a file that is written through one endpoint and seen through another.
func SamePhones(ctx context.Context, endpoints []Endpoint) (phone []int, errs []error) {
	phone, errs = make([]int, len(endpoints)), make([]error, len(endpoints))
	devices := make([]*Device, len(endpoints))
	for i, e := range endpoints {
		phone[i], devices[i] = i, e.Server.newDevice(ctx, e.Serial, Options{})
		defer devices[i].end(errClosed)
	}
	// onEach runs a command through every endpoint that is still in question.
	onEach := func(ctx context.Context, command func(i int) string) []string {
		printed := make([]string, len(endpoints))
		var all sync.WaitGroup
		for i, d := range devices {
			if d == nil {
				continue
			}
			all.Go(func() {
				// The plain shell service works on every release, which saves asking for features.
				out, err := d.runOnce(ctx, command(i), markTimeout)
				if err == nil && out.Exit != 0 {
					err = fmt.Errorf("%s", out.failureText())
				}
				if printed[i] = out.Stdout; err != nil && errs[i] == nil {
					errs[i] = fmt.Errorf("cannot tell whether %s is also connected under another serial: %w", d.serial, err)
				}
			})
		}
		all.Wait()
		return printed
	}

	hints, sharing := onEach(ctx, func(int) string { return "getprop ro.serialno" }), map[string]int{}
	for i, hint := range hints {
		if errs[i] == nil {
			sharing[hint]++
		}
	}
	for i, hint := range hints {
		if errs[i] != nil || sharing[hint] < 2 {
			devices[i] = nil
		}
	}
	mark := "/data/local/tmp/droidscene-" + rand.Text()[:8] + ".mark."
	onEach(ctx, func(i int) string { return "echo >" + mark + strconv.Itoa(i) })
	for i, seen := range onEach(ctx, func(int) string { return "echo " + mark + "*" }) {
		for name := range strings.FieldsSeq(seen) {
			if writer, err := strconv.Atoi(strings.TrimPrefix(name, mark)); err == nil && writer >= 0 {
				phone[i] = min(phone[i], writer)
			}
		}
	}
	onEach(context.WithoutCancel(ctx), func(int) string { return "rm -f " + mark + "*" })
	return phone, errs
}
