package adb

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A modelPhone works out what each format costs, in seconds, so that no test has to time anything.
type modelPhone struct {
	hasGzip             bool
	link, gzipRate      float64
	pngTime             float64
	gzipBytes, pngBytes float64
}

const modelRaw, modelCapture = 10e6, 0.12

func (p modelPhone) sample(format Format, overlap int) sample {
	work, bytes := 0.0, modelRaw
	switch format {
	case Gzip:
		work, bytes = max(0, modelRaw/p.gzipRate-p.gzipBytes/p.link), p.gzipBytes
	case PNG:
		work, bytes = p.pngTime, p.pngBytes
	}
	return sample{took: seconds(modelCapture + (work+bytes/p.link)*float64(overlap)), bytes: int(bytes), rawBytes: modelRaw, alone: overlap == 1}
}

// run returns how often each format was used in n captures, of which two in three overlap.
func (p modelPhone) run(s *speeds, n int) map[Format]int {
	used := map[Format]int{}
	for i := range n {
		overlap := 1 + i%3
		s.running = overlap - 1
		format := s.choose()
		used[format]++
		s.record(format, p.sample(format, overlap))
		if s.wantsLinkProbe() {
			s.recordLink(sample{first: seconds(modelCapture), last: seconds(modelCapture + 1e6/p.link), bytes: 1e6})
		}
	}
	return used
}

func TestTheQuickestLosslessFormatIsFoundWithFewTrials(t *testing.T) {
	for name, c := range map[string]struct {
		phone modelPhone
		want  Format
	}{
		"usb":               {modelPhone{true, 20e6, 55e6, 0.4, 3e5, 2e5}, Gzip},
		"wifi":              {modelPhone{true, 4e6, 55e6, 0.4, 3e5, 2e5}, Gzip},
		"emulator":          {modelPhone{true, 150e6, 35e6, 0.6, 3e5, 2e5}, Raw},
		"old on wifi":       {modelPhone{false, 4e6, 0, 0.4, 0, 2e5}, PNG},
		"old emulator":      {modelPhone{false, 150e6, 0, 0.6, 0, 2e5}, Raw},
		"photos far abroad": {modelPhone{true, 0.5e6, 55e6, 0.4, 3e6, 1e6}, PNG},
	} {
		used := c.phone.run(newSpeeds(c.phone.hasGzip), 300)
		assert.GreaterOrEqual(t, used[c.want], 290, "%s: %v", name, used)
	}
}

func TestAFormatThatLostIsTriedAgain(t *testing.T) {
	s := newSpeeds(true)
	plain, camera := modelPhone{true, 35e6, 100e6, 1, 3e5, 2e5}, modelPhone{true, 35e6, 12e6, 3, 8e6, 7e6}
	assert.Greater(t, plain.run(s, 30)[Gzip], 27)
	assert.Greater(t, camera.run(s, 30)[Raw], 20)
	plain.run(s, 2*retrialEvery)
	assert.Equal(t, Gzip, s.current)
}

func TestJPEGNeedsAClearLead(t *testing.T) {
	for jpeg, wins := range map[time.Duration]bool{0: false, 450 * time.Millisecond: false, 350 * time.Millisecond: true} {
		s := newSpeeds(true)
		s.record(Gzip, sample{took: 600 * time.Millisecond, alone: true})
		if jpeg > 0 {
			s.record(JPEG, sample{took: jpeg, alone: true})
		}
		assert.Equal(t, wins, s.jpegWins(), jpeg)
	}
}
