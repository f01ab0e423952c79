package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/play"
	"droidscene/internal/suite"
)

// drive works one device until ctx ends.
func (w *worker) drive(ctx context.Context, key string) {
	for ctx.Err() == nil {
		w.mu.Lock()
		news := w.news
		w.mu.Unlock()
		if d, sources := w.sources(key); len(sources) > 0 {
			// A run on this host may be using the device. It keeps it; we look again at the next beat.
			if unlock, _ := w.pool.TryLock(d); unlock != nil {
				for ctx.Err() == nil && w.serveOne(ctx, key) {
				}
				unlock()
			}
		}
		select {
		case <-news:
		case <-ctx.Done():
		}
	}
}

type source struct {
	guest *guest
	queue queue
}

// sources lists the queues that a device can serve: the oldest run's first, and
// within a run first those that not every device can.
func (w *worker) sources(key string) (d suite.Device, sources []source) {
	d = w.pool.Device(key)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, g := range w.guests {
		var open []source
		for _, q := range g.queues {
			if !q.Want.Takes(d) {
				continue
			}
			if len(q.Want.Serials) == 1 || !q.Want.Requires.IsZero() {
				sources = append(sources, source{g, q})
			} else {
				open = append(open, source{g, q})
			}
		}
		sources = append(sources, open...)
	}
	return d, sources
}

// serveOne deals with one ticket, and reports whether to look for another at once.
func (w *worker) serveOne(ctx context.Context, key string) bool {
	d, sources := w.sources(key)
	for _, s := range sources {
		if message := s.guest.nextTicket(s.queue); message != nil && w.serve(ctx, s.guest, d, message) {
			return true
		}
	}
	return false
}

// serve holds a ticket for as long as its run grants attempts for it on d: the
// setup, the scenario and its retries. An acknowledgement that is lost only
// means that the ticket comes again, and the run answers for it again.
func (w *worker) serve(ctx context.Context, g *guest, d suite.Device, message jetstream.Msg) (progress bool) {
	var t ticket
	if json.Unmarshal(message.Data(), &t) != nil {
		_ = message.Term()
		return true
	}
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	go func() {
		for clock.Sleep(holding, w.beat()) == nil {
			_ = message.InProgress()
		}
	}()
	for {
		switch w.claim(ctx, g, bid{Job: t.Job, Device: d}) {
		case granted:
			if ctx.Err() == nil && w.pool.Device(d.Key()).Ready() {
				continue
			}
		case done:
			_ = message.Ack()
			return true
		case later:
			_ = message.NakWithDelay(w.beat())
			return true
		}
		_ = message.Nak()
		return false
	}
}

// claim bids for a job, and runs the attempt if it is granted.
func (w *worker) claim(ctx context.Context, g *guest, b bid) verdict {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.running, cancel)()
	id := rand.Text()
	w.mu.Lock()
	w.claims[id] = cancel
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.claims, id)
	}()

	a := g.ask(ctx, id, b)
	if a.Verdict != granted {
		return a.Verdict
	} else if a.Grant == nil {
		return busy
	}
	name := fmt.Sprintf("%s on %s", a.Grant.Bundle.File, b.Device.Serial)
	w.log("%s: started", name)
	out := newOutbox(g, id, cancel)
	attempt := w.attempt(ctx, g, b.Device, *a.Grant, out.sink)
	w.offer() // the run should hear of a device set aside before it hands the job out again
	if err := out.close(attempt); err != nil {
		w.log("%s: %s, but its run could not be told: %v", name, attempt.Status, err)
		return busy
	}
	w.log("%s: %s", name, attempt.Status)
	return granted
}

// ask repeats a bid until it is answered. If it never is, the run counts as busy.
func (g *guest) ask(ctx context.Context, id string, b bid) answer {
	answers := make(chan answer, 1)
	b.Inbox = g.nc.NewInbox()
	subscription, err := listen(g.bus, b.Inbox, func(a answer) {
		select {
		case answers <- a:
		default:
		}
	})
	if err != nil {
		return answer{Verdict: busy}
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for ctx.Err() == nil && g.store(ctx, g.id.reportSubject(), report{Claim: id, Bid: &b}) == nil {
		select {
		case a := <-answers:
			return a
		case <-time.After(2 * g.beat()):
		case <-ctx.Done():
		}
	}
	return answer{Verdict: busy}
}

// attempt runs a granted scenario. Of the job's settings only those named here
// reach the stage: the adb server and the model settings are this worker's.
func (w *worker) attempt(ctx context.Context, g *guest, d suite.Device, given grant, events event.Sink) event.Attempt {
	paths, err := g.download(ctx, given.Bundle)
	if ctx.Err() != nil {
		return suite.Interrupted()
	} else if err != nil {
		return w.pool.Fail(d, fmt.Sprintf("worker %s cannot fetch the scenario's files: %v", w.Name, err))
	}
	sc, err := given.Bundle.load(paths)
	if err != nil {
		return suite.Unfinished(event.CauseStep, fmt.Sprintf("worker %s cannot load the scenario: %v", w.Name, err))
	}
	return w.pool.Play(ctx, d, sc, func(s *play.Stage) {
		s.Guest, s.Events, s.Retry, s.Frames = true, events, given.Retry, given.Frames
		s.StepTimeout, s.Timeout = given.StepTimeout, given.Timeout
		s.Device.NoAnimations = s.Device.NoAnimations || given.NoAnimations
		if s.Store, s.Confirm = w.cache, nil; given.NoCache {
			s.Store = nil
		}
	})
}
