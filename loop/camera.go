package loop

import (
	"context"
	"runtime"
	"time"

	"droidscene/adb"
	"droidscene/screen"
)

// A capture shows the screen early on and spends the rest of its time in
// transit. While a change is expected, captures therefore overlap: the wanted
// frame arrives sooner, and so does the one that confirms it.
const maxOverlap = 3

// overlaps bounds the extra captures of all devices, so that a busy farm does not add to its own load.
var overlaps = make(chan struct{}, max(maxOverlap, runtime.GOMAXPROCS(0)))

// A camera hands out frames in the order that they were taken.
type camera struct {
	dev      *adb.Device
	shots    []*shot
	latency  time.Duration // a moving average
	lastSent time.Time
	lastCame time.Time
}

type shot struct {
	cancel     context.CancelFunc
	done       chan struct{}
	frame      *screen.Frame
	err        error
	sent, came time.Time
}

// A pace says how soon the next capture starts.
type pace struct {
	spacing time.Duration // the least time between the starts of two
	rest    time.Duration // after one has arrived; with none, captures overlap
}

// next returns the next frame, or nil if until is closed first.
func (c *camera) next(ctx context.Context, p pace, until <-chan struct{}) (*screen.Frame, error) {
	for {
		var arrived <-chan struct{}
		var due <-chan time.Time
		if len(c.shots) == 0 {
			due = time.After(max(time.Until(c.lastSent.Add(p.spacing)), time.Until(c.lastCame.Add(p.rest))))
		} else if arrived = c.shots[0].done; p.rest == 0 && len(c.shots) < maxOverlap {
			due = time.After(time.Until(c.lastSent.Add(max(p.spacing, c.latency*2/5))))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-until:
			return nil, nil
		case <-due:
			c.shoot(ctx)
		case <-arrived:
			return c.develop()
		}
	}
}

func (c *camera) shoot(ctx context.Context) {
	c.lastSent = time.Now()
	extra := len(c.shots) > 0
	if extra {
		select {
		case overlaps <- struct{}{}:
		default:
			return
		}
	}
	// A shot may serve the next step, so it outlives this one's context.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &shot{cancel: cancel, done: make(chan struct{}), sent: c.lastSent}
	c.shots = append(c.shots, s)
	go func() {
		defer close(s.done)
		s.frame, s.err = c.dev.Capture(ctx)
		s.came = time.Now()
		if extra {
			<-overlaps
		}
	}()
}

func (c *camera) develop() (*screen.Frame, error) {
	s := c.shots[0]
	c.shots[0], c.shots = nil, c.shots[1:]
	s.cancel()
	c.lastCame = s.came
	if took := s.came.Sub(s.sent); c.latency == 0 {
		c.latency = took
	} else if s.err == nil {
		c.latency += (min(took, 2*c.latency) - c.latency) / 3 // one stall must not slow the rest
	}
	return s.frame, s.err
}

// stop abandons the captures under way. The next one starts without delay.
func (c *camera) stop() {
	for _, s := range c.shots {
		s.cancel()
	}
	c.shots, c.lastSent = nil, time.Time{}
}
