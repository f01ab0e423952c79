package adb

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A lossless format must promise this share of the current one's time to take over.
	switchBelow = 0.85
	// JPEG must be this many times quicker than any lossless format, and save this
	// much, since fewer of its frames can be replayed.
	jpegMargin = 1.5
	jpegSaving = 200 * time.Millisecond
	// Below this, a capture is too quick for its format to matter.
	quickEnough = 60 * time.Millisecond
	// What is on screen changes the costs, so a format that lost gets another turn after this many captures.
	retrialEvery = 100
)

// A sample is the timing of one capture.
type sample struct {
	took            time.Duration
	first, last     time.Duration // when the first and the last bytes came
	bytes, rawBytes int
	alone           bool // no other capture overlapped it
}

// A cost is what one format has taken.
type cost struct {
	usual, least time.Duration
	bytes        int
	ranAlone     bool // usual rests on a capture that ran alone
}

// speeds is what has been measured on one device, and picks its lossless format.
type speeds struct {
	useJPEG atomic.Pointer[bool]

	mu               sync.Mutex
	current          Format
	costs            map[Format]cost
	ruledOut         map[Format]bool
	trial            Format // to be used once
	tried            map[Format]bool
	probed           bool
	captures         int
	running, started int
	rawBytes         int
	latency          time.Duration // until the first byte of a raw capture
	linkRate         float64       // bytes a second; 0 if unknown
}

func newSpeeds(hasGzip bool) *speeds {
	s := &speeds{current: Gzip, costs: map[Format]cost{}, ruledOut: map[Format]bool{}, tried: map[Format]bool{}}
	if !hasGzip {
		s.ruleOut(Gzip)
	}
	return s
}

func (s *speeds) ruleOut(format Format) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ruledOut[format] = true; s.current == format {
		s.current = PNG
	}
}

// begin counts a capture in. Its result says whether the capture has had the device to itself so far.
func (s *speeds) begin() (alone func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running++
	s.started++
	wasAlone, number := s.running == 1, s.started
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return wasAlone && s.started == number
	}
}

func (s *speeds) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
}

func (s *speeds) choose() Format {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trial == "" || s.running > 0 { // a trial is worth its cost only with the device to itself
		return s.current
	}
	format := s.trial
	s.trial = ""
	return format
}

// wantsLinkProbe says yes once, after the first frames, which nothing may delay.
func (s *speeds) wantsLinkProbe() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := !s.probed && s.captures >= 2 && s.costs[s.current].usual > quickEnough
	s.probed = s.probed || wanted
	return wanted
}

func (s *speeds) recordLink(m sample) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.bytes > 0 {
		s.probed, s.latency, s.linkRate = true, m.first, float64(m.bytes)/max(m.last-m.first, time.Millisecond).Seconds()
		s.reconsider()
	}
}

func (s *speeds) record(format Format, m sample) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.rawBytes != s.rawBytes && s.rawBytes != 0 { // another screen
		clear(s.costs)
		clear(s.tried)
	}
	s.rawBytes = m.rawBytes
	s.captures++
	c := s.costs[format]
	switch {
	case m.alone && c.ranAlone:
		c.usual = (2*c.usual + m.took) / 3
	case m.alone:
		c.usual, c.ranAlone = min(m.took, cmp.Or(c.usual, m.took)), true
	default: // a capture that shared the device shows only that the format is no slower than this
		c.usual = min(m.took, cmp.Or(s.expected(format), m.took))
	}
	c.least, c.bytes = min(m.took, cmp.Or(c.least, m.took)), m.bytes
	s.costs[format] = c
	s.reconsider()
}

// expected is how long a capture should take, or 0 if nothing is known.
func (s *speeds) expected(format Format) time.Duration {
	if c, measured := s.costs[format]; measured || format != Raw || s.linkRate == 0 {
		return c.usual
	}
	return s.latency + s.onTheLink(s.rawBytes)
}

func (s *speeds) onTheLink(bytes int) time.Duration {
	return time.Duration(float64(bytes) / s.linkRate * float64(time.Second))
}

func (s *speeds) reconsider() {
	for _, other := range []Format{Gzip, Raw, PNG} {
		bar := time.Duration(switchBelow * float64(s.expected(s.current)))
		if expected := s.expected(other); s.ruledOut[other] || other == s.current || expected == 0 {
			continue
		} else if expected < bar {
			s.current = other
		} else if c, measured := s.costs[other]; measured && s.captures%retrialEvery == 0 && (c.least < bar || !c.ranAlone && c.least < 2*bar) {
			c.ranAlone, s.trial = false, other
			s.costs[other] = c
		}
	}
	// The probe shared the link with captures, so its forecast errs against raw.
	if _, measured := s.costs[Raw]; !measured && s.linkRate > 0 && s.expected(Raw) < s.expected(s.current)*3/2 {
		s.tryOnce(Raw)
	}
	// PNG is smaller than gzip but much slower to make, so it can win only where the link is what takes the time.
	if gzip := s.costs[Gzip]; s.current == Gzip && s.linkRate > 0 && s.onTheLink(gzip.bytes) > max(gzip.usual*2/3, quickEnough) {
		s.tryOnce(PNG)
	}
}

func (s *speeds) tryOnce(format Format) {
	if !s.tried[format] && s.trial == "" && format != s.current && !s.ruledOut[format] {
		s.trial, s.tried[format] = format, true
	}
}

func (s *speeds) jpegWins() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	jpeg, lossless := s.costs[JPEG].least, cmp.Or(s.costs[s.current].least, s.expected(s.current))
	return jpeg > 0 && lossless-jpeg > jpegSaving && jpegMargin*float64(jpeg) < float64(lossless)
}
