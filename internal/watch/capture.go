package watch

import (
	"context"
	"runtime"
	"time"

	"droidscene/internal/clock"
	"droidscene/screen"
)

// A capture shows the screen early on and spends the rest of its time in
// transit. While a change is expected, captures therefore overlap: the wanted
// frame arrives sooner, and so does the one that confirms it.
const (
	maxOverlap = 3
	// Overlapping is given up, for a number of captures, where it makes each this much slower.
	worstSlowdown  = 1.8
	overlapRetryIn = 50
)

// Slots bound the extra captures of all the watchers that share them, so that a busy farm does not add to its own load.
type Slots chan struct{}

// NewSlots makes as many as this computer can serve.
func NewSlots() Slots { return make(Slots, max(maxOverlap, runtime.GOMAXPROCS(0))) }

// A capturer hands out frames in the order in which they were taken.
type capturer struct {
	source             Source
	slots              Slots
	running            []*capture
	latency            time.Duration // of a capture by itself: a moving average
	slowed, noOverlap  int           // overlapped captures in a row that were slow; captures until overlapping is tried again
	lastSent, lastCame time.Time
}

type capture struct {
	cancel     context.CancelFunc
	done       chan struct{}
	frame      *screen.Frame
	err        error
	sent, came time.Time
	overlapped bool
}

// A pace says when the next capture starts.
type pace struct {
	spacing time.Duration // the least time between the starts of two
	rest    time.Duration // after one has arrived
	overlap bool
	at      []time.Time // moments at which one starts in any case
}

// nextStart returns the zero time if the next capture has to wait for those that are running.
func (c *capturer) nextStart(p pace) (start time.Time) {
	switch {
	case len(c.running) == 0:
		start = clock.Latest(c.lastSent.Add(p.spacing), c.lastCame.Add(p.rest), time.Now())
	case len(c.running) >= maxOverlap || c.noOverlap > 0:
		return start
	case p.overlap:
		start = c.lastSent.Add(max(p.spacing, c.latency*2/5))
	}
	for _, at := range p.at {
		if at.After(c.lastSent) && (start.IsZero() || at.Before(start)) {
			start = at
		}
	}
	return start
}

// next returns the next capture, or nil if done is closed first.
func (c *capturer) next(ctx context.Context, p pace, done <-chan struct{}) (*capture, error) {
	for {
		var arrived <-chan struct{}
		var due <-chan time.Time
		if len(c.running) > 0 {
			arrived = c.running[0].done
		}
		if start := c.nextStart(p); !start.IsZero() {
			due = time.After(time.Until(start))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-done:
			return nil, nil
		case <-arrived:
			return c.take(), nil
		case <-due:
			if len(c.running) == 0 || c.slots.take() {
				c.start(ctx)
			} else {
				p = pace{} // wait for those that are running
			}
		}
	}
}

func (s Slots) take() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (c *capturer) start(ctx context.Context) {
	// A capture may serve the next step, so it outlives this one's context.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	extra := len(c.running) > 0
	started := &capture{cancel: cancel, done: make(chan struct{}), sent: time.Now(), overlapped: extra}
	c.running, c.lastSent = append(c.running, started), started.sent
	go func() {
		defer close(started.done)
		started.frame, started.err = c.source(ctx)
		started.came = time.Now()
		if extra {
			<-c.slots
		}
	}()
}

// take removes the oldest capture, which has arrived, and learns from its time.
func (c *capturer) take() *capture {
	oldest := c.running[0]
	c.running[0], c.running = nil, c.running[1:]
	oldest.cancel()
	c.lastCame, c.noOverlap = oldest.came, max(0, c.noOverlap-1)
	switch took := oldest.came.Sub(oldest.sent); {
	case oldest.err != nil:
	case c.latency == 0:
		c.latency = took
	case !oldest.overlapped:
		c.latency += (min(took, 2*c.latency) - c.latency) / 3 // one stall must not slow the rest
	case float64(took) <= worstSlowdown*float64(c.latency):
		c.slowed = 0
	default:
		if c.slowed++; c.slowed >= maxOverlap {
			c.slowed, c.noOverlap = 0, overlapRetryIn
		}
	}
	return oldest
}

// stop abandons the captures under way. The next one starts without delay.
func (c *capturer) stop() {
	for _, running := range c.running {
		running.cancel()
	}
	c.running, c.lastSent = nil, time.Time{}
}
