package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/play"
	"droidscene/internal/suite"
)

// serveDevice runs jobs on one device until ctx ends.
func (w *worker) serveDevice(ctx context.Context, key string) {
	for ctx.Err() == nil {
		w.mu.Lock()
		wakeup := w.wakeup
		w.mu.Unlock()
		if d, sources := w.sources(key); len(sources) > 0 {
			// A run on this host may be using the device. It keeps it; we look again at the next heartbeat.
			if unlock, _ := w.pool.TryLock(d); unlock != nil {
				for ctx.Err() == nil && w.serveOne(ctx, key) {
				}
				unlock()
			}
		}
		select {
		case <-wakeup:
		case <-ctx.Done():
		}
	}
}

type source struct {
	run   *remoteRun
	queue queue
}

// sources lists the queues that a device can serve: the oldest run's first. Within a run, those
// that not every device can serve come first, and those that other kinds of device can replay last.
func (w *worker) sources(key string) (d suite.Device, sources []source) {
	// Of a phone's serials, the first that suits a queue serves it.
	var earlier []suite.Device
	d, devices := w.pool.Device(key), w.devices()
	for _, other := range devices {
		if other.Key() == key {
			break
		} else if other.Phone == d.Phone {
			earlier = append(earlier, other)
		}
	}
	rank := func(s source) int {
		rank := s.queue.CachedFor.Rank(d)
		if rank != suite.CachedElsewhere && (len(s.queue.Filter.Serials) == 1 || !s.queue.Filter.Requires.IsZero()) {
			return rank - suite.CachedElsewhere
		}
		return rank
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, rr := range w.runs {
		first := len(sources)
		for _, q := range rr.queues {
			// The devices that can replay a queue get a head start on it.
			early := q.CachedFor.Rank(d) == suite.CachedElsewhere && time.Since(rr.announced[q.ID]) < 2*w.interval()
			if q.Filter.Matches(d) && !early && !slices.ContainsFunc(earlier, q.Filter.Matches) {
				sources = append(sources, source{rr, q})
			}
		}
		slices.SortStableFunc(sources[first:], func(a, b source) int { return rank(a) - rank(b) })
	}
	return d, sources
}

// serveOne deals with one ticket, and reports whether to look for another at once.
func (w *worker) serveOne(ctx context.Context, key string) bool {
	d, sources := w.sources(key)
	for _, s := range sources {
		if message := s.run.nextTicket(s.queue); message != nil && w.serve(ctx, s.run, d, message) {
			return true
		}
	}
	return false
}

// serve holds a ticket for as long as its run grants attempts for it on d: the
// setup, the scenario and its retries. An acknowledgement that is lost only
// means that the ticket comes again, and the run answers for it again.
func (w *worker) serve(ctx context.Context, rr *remoteRun, d suite.Device, message jetstream.Msg) (progress bool) {
	var t ticket
	if json.Unmarshal(message.Data(), &t) != nil {
		_ = message.Term()
		return true
	}
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	go func() {
		for clock.Sleep(holding, w.interval()) == nil {
			_ = message.InProgress()
		}
	}()
	for {
		switch w.claim(ctx, rr, request{Job: t.Job, Device: d, Process: w.process, Number: w.requests.Add(1)}) {
		case granted:
			if ctx.Err() == nil && w.pool.Device(d.Key()).Ready() {
				continue
			}
		case done:
			_ = message.Ack()
			return true
		case later:
			_ = message.NakWithDelay(w.interval())
			return true
		}
		_ = message.Nak()
		return false
	}
}

// claim asks for a job, and runs the attempt if it is granted.
func (w *worker) claim(ctx context.Context, rr *remoteRun, req request) decision {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(rr.running, cancel)()
	id := rand.Text()
	w.mu.Lock()
	w.claims[id] = cancel
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.claims, id)
	}()

	a := rr.ask(ctx, id, req)
	if a.Decision != granted {
		return a.Decision
	} else if a.Grant == nil {
		return busy
	}
	name := fmt.Sprintf("%s on %s", a.Grant.Bundle.File, req.Device.Serial)
	w.log("%s: started", name)
	out := newOutbox(rr, id, cancel)
	attempt := w.attempt(ctx, rr, req.Device, *a.Grant, out)
	w.sendHeartbeat() // the run should hear of a device set aside before it hands the job out again
	if err := out.close(attempt); err != nil {
		w.log("%s: %s, but its run could not be told: %v", name, attempt.Status, err)
		return busy
	}
	w.log("%s: %s", name, attempt.Status)
	return granted
}

// ask repeats a request until it is answered. If it never is, the run counts as busy.
func (rr *remoteRun) ask(ctx context.Context, id string, req request) answer {
	answers := make(chan answer, 1)
	req.Inbox = rr.nc.NewInbox()
	subscription, err := listen(rr.conn, req.Inbox, func(a answer) {
		select {
		case answers <- a:
		default:
		}
	})
	if err != nil {
		return answer{Decision: busy}
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for ctx.Err() == nil && rr.store(ctx, rr.id.reportSubject(), report{Claim: id, Request: &req}) == nil {
		select {
		case a := <-answers:
			return a
		case <-time.After(2 * rr.interval()):
		case <-ctx.Done():
		}
	}
	return answer{Decision: busy}
}

// attempt runs a granted scenario. Of the job's settings only those named here
// reach the stage: the adb server, the model settings and AllowHost are this worker's.
func (w *worker) attempt(ctx context.Context, rr *remoteRun, d suite.Device, given grant, out *outbox) event.Attempt {
	paths, err := rr.download(ctx, given.Bundle)
	if ctx.Err() != nil {
		return suite.Interrupted()
	} else if err != nil {
		return w.pool.Fail(d, fmt.Sprintf("worker %s cannot fetch the scenario's files: %v", w.Name, err))
	}
	sc, err := given.Bundle.load(paths)
	if err != nil {
		return suite.Unfinished(event.CauseStep, fmt.Sprintf("worker %s cannot load the scenario: %v", w.Name, err))
	}
	pulled := filepath.Join(rr.dir, "pulled-"+rand.Text())
	defer os.RemoveAll(pulled)
	return w.pool.Play(ctx, d, sc, func(s *play.Stage) {
		s.Remote, s.Events, s.Retry, s.Frames = true, out.sink, given.Retry, given.Frames
		s.RunID, s.DeviceIndex, s.Seed, s.SaveFile = given.RunID, given.DeviceIndex, given.Seed, out.fileSaver(pulled)
		s.ShortenSleeps, s.ReplayOnly = given.ShortenSleeps, s.ReplayOnly || given.ReplayOnly
		s.Redactor = rr.redactor
		s.StepTimeout, s.Timeout = given.StepTimeout, given.Timeout
		s.Device.NoAnimations = s.Device.NoAnimations || given.NoAnimations
		if s.Store, s.Confirm = w.cache, nil; given.NoCache {
			s.Store = nil
		}
	})
}
