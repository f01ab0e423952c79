package adb

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"droidscene/internal/clock"
	"droidscene/internal/suggest"
)

// A Listing is one device as its server sees it.
type Listing struct {
	Serial string
	State  string // "device" when usable; else "offline", "unauthorized", "no permissions"…
	Model  string // may be empty
}

// A serial may hold spaces, so it is whatever comes before a known state.
var (
	listingLine  = regexp.MustCompile(`^(.+?)\s+(device|offline|unauthorized|authorizing|connecting|no permissions|recovery|rescue|sideload|bootloader|detached|host|unknown)(?:$|\s+(\(.*|\d+-\d.*|\w+:.*|see .*)$|;)`)
	listingModel = regexp.MustCompile(`\bmodel:(\S+)`)
)

func parseListings(text string) []Listing {
	var list []Listing
	for line := range strings.Lines(text) {
		if m := listingLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			list = append(list, Listing{Serial: m[1], State: m[2], Model: strings.ReplaceAll(group(listingModel, m[3]), "_", " ")})
		}
	}
	return list
}

// group returns the first group of pattern's first match, or "".
func group(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// Ready returns nil if the device can be used, and otherwise an ErrUnreachable that says what to do.
func (l Listing) Ready() error {
	cure := "start Android on it and wait until it is listed as a device"
	switch l.State {
	case "device":
		return nil
	case "unauthorized", "authorizing":
		cure = `unlock it and accept "Allow USB debugging?"; if no such question shows, plug it in again`
	case "no permissions":
		cure = "add a udev rule for it and join the plugdev group, then plug it in again"
	case "offline", "connecting":
		cure = `plug it in again, or run "adb reconnect offline"`
	}
	return unreachable("device %s is %s: %s", l.Serial, strings.Replace(l.State, "no permissions", "closed to this user (no permissions)", 1), cure)
}

// Choose picks the device with this serial or, given "", the only one. An error
// says what to do. It is an ErrUnreachable unless the choice is ambiguous.
func Choose(list []Listing, serial string) (Listing, error) {
	var serials, described []string
	var usable []Listing
	for _, l := range list {
		if l.Serial == serial {
			return l, l.Ready()
		}
		if l.State == "device" {
			usable = append(usable, l)
		}
		serials = append(serials, l.Serial)
		described = append(described, fmt.Sprintf("%s (%s)", l.Serial, strings.TrimPrefix(l.Model+", "+l.State, ", ")))
	}
	switch {
	case len(list) == 0 && serial == "":
		return Listing{}, unreachable("no device is connected: plug in a phone with USB debugging switched on, or start an emulator")
	case len(list) == 0:
		return Listing{}, unreachable("device %s is not connected, nor is any other: plug it in with USB debugging switched on", serial)
	case serial != "":
		return Listing{}, unreachable("device %s is not connected; there are %s%s", serial, strings.Join(described, ", "), suggest.Hint(serial, serials))
	case len(usable) == 0:
		return list[0], list[0].Ready()
	case len(usable) > 1:
		return Listing{}, fmt.Errorf("several devices are connected: %s; choose with --device SERIAL or ANDROID_SERIAL", strings.Join(described, ", "))
	}
	return usable[0], nil
}

// Devices lists the server's devices, usable or not.
func (s *Server) Devices(ctx context.Context) ([]Listing, error) {
	answer, err := s.query(ctx, "host:devices-l")
	return parseListings(answer), err
}

// Track calls changed with the whole list, now and on each change, until ctx
// ends. It fails if the server cannot be reached at first. After that it
// outlasts restarts: while the server is away, the list is empty.
func (s *Server) Track(ctx context.Context, changed func([]Listing)) error {
	for reached := false; ; {
		heard, err := s.trackOnce(ctx, changed)
		if reached = reached || heard; !reached || ctx.Err() != nil {
			return causeOf(ctx, err)
		}
		if heard {
			changed(nil)
		}
		if err := clock.Sleep(ctx, 2*retryPause); err != nil {
			return err
		}
	}
}

func (s *Server) trackOnce(ctx context.Context, changed func([]Listing)) (heard bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(serverTimeout, func() { cancel(unreachable("the adb server at %s does not answer", s.Addr)) })
	defer silence.Stop()
	c, err := s.open(ctx, "host:track-devices-l")
	if err != nil {
		return false, causeOf(ctx, err)
	}
	defer c.Close()
	for ; ; heard = true {
		list, err := c.message()
		if err != nil {
			return heard, causeOf(ctx, err)
		}
		silence.Stop()
		changed(parseListings(list))
	}
}

// IsNetworkSerial reports whether serial has the form host:port, which Connect takes.
func IsNetworkSerial(serial string) bool {
	host, port, err := net.SplitHostPort(serial)
	return err == nil && host != "" && validPort(port)
}
