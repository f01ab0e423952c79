package loop

import (
	"context"
	"errors"
	"image"
	"time"

	"droidscene/adb"
	"droidscene/internal/clock"
	"droidscene/internal/match"
	"droidscene/screen"
)

// A scene is one state of the screen, over as many frames as showed it.
type scene struct {
	frame       *screen.Frame
	first, last time.Time // when it was seen
	settled     bool      // it is still, remembered, or as still as it will get
	restless    bool      // part of it never stops moving
}

// An eye follows a device's screen from scene to scene.
type eye struct {
	camera   camera
	patience Patience
	inspect  func(context.Context, *screen.Frame) (stale bool, err error)
	ambient  ambient
	masks    masks
	typed    *typedSecret

	scene   *scene // nil when nothing has been seen since the last action
	newest  *screen.Frame
	acted   time.Time       // when the last action ended
	moments []*screen.Frame // the scenes since then, kept for toasts
	// unmoved is the scene that the last action has so far left as it was.
	unmoved *scene
	// overdue says that this action did change the screen when it was recorded.
	overdue bool
	// slight says that the last action changed little, so its main effect may be still to come.
	slight bool
	// untracked says that nothing is known of the last action's effect, as with a shell command.
	untracked bool
}

const maxMoments = 4

// didAct forgets the screen as it was.
func (e *eye) didAct() {
	e.camera.stop()
	e.scene, e.moments, e.unmoved, e.acted = nil, nil, nil, time.Now()
	e.overdue, e.slight, e.untracked = false, false, false
}

// paceSince slows the captures down as a wait goes on.
func (e *eye) paceSince(began time.Time) pace {
	p := pace{spacing: e.patience.Still}
	if waited := time.Since(began); waited >= e.patience.Reaction/2 {
		p.rest = min(waited/20, time.Second)
	}
	return p
}

// see takes in one more frame. It reports false if until was closed first.
func (e *eye) see(ctx context.Context, p pace, until <-chan struct{}) (bool, error) {
	for {
		f, err := e.camera.next(ctx, p, until)
		if errors.Is(err, adb.ErrSecure) {
			e.scene = nil
		}
		if f == nil || err != nil {
			return false, err
		}
		if e.typed == nil {
			e.typed = e.masks.lost(f)
		}
		if e.typed == nil {
			f = e.masks.apply(f)
		}
		stale, err := e.inspect(ctx, f)
		if stale && err == nil {
			e.camera.stop()
			e.scene = nil
			continue
		}
		e.follow(f)
		return true, err
	}
}

func (e *eye) follow(f *screen.Frame) {
	// What replaces a spinner comes up where changes were being ignored.
	rested := e.newest != nil && e.ambient.track(e.newest, f, 2*e.patience.Still)
	e.newest = f
	s := e.scene
	if s == nil || rested || !e.ambient.same(s.frame, f) {
		e.scene = &scene{frame: f, first: f.Taken, last: f.Taken}
		return
	}
	// Keeping the earlier frame keeps its encodings for the model and the report.
	if !match.Same(s.frame, f) || !sameSurroundings(s.frame, f) {
		s.frame = f
	}
	s.last = f.Taken
	if s.last.Sub(s.first) >= e.patience.Still*9/10 { // captures are spaced by Still, give or take
		e.accept(s)
	}
}

// accept marks a scene as one to act on and judge.
func (e *eye) accept(s *scene) {
	if !s.settled && len(e.moments) < maxMoments && s.first.Sub(e.acted) < e.patience.Settle {
		e.moments = append(e.moments, s.frame)
	}
	s.settled, s.restless = true, e.ambient.any()
}

// sameSurroundings compares what match.Same leaves out: the system bars and what the device said.
func sameSurroundings(a, b *screen.Frame) bool {
	if a.Keyboard != b.Keyboard || a.Window != b.Window || a.Input != b.Input || a.App != b.App {
		return false
	}
	top, bottom := image.Rect(0, 0, a.Size.X, a.App.Min.Y), image.Rect(0, a.App.Max.Y, a.Size.X, a.Size.Y)
	return len(screen.Changes(a, b, top))+len(screen.Changes(a, b, bottom)) == 0
}

// fresh reports whether the scene is as recent as a new capture could usefully make it.
func (e *eye) fresh() bool {
	return e.scene != nil && time.Since(e.camera.lastCame) <= 5*e.patience.Still/2
}

// look returns the present scene once it is still, or once the wait for that has run out.
func (e *eye) look(ctx context.Context) (*scene, error) {
	if err := e.awaitStill(ctx); err != nil {
		return nil, err
	}
	if err := e.placeSecret(ctx); err != nil {
		return nil, err
	}
	return e.scene, nil
}

func (e *eye) awaitStill(ctx context.Context) error {
	began := time.Now()
	for frames := 0; (!e.fresh() || !e.scene.settled) && !e.outwaited(began, frames); frames++ {
		if _, err := e.see(ctx, e.paceSince(began), nil); err != nil {
			return err
		}
	}
	return nil
}

// outwaited gives up on a screen that is never still. It takes a few frames to tell.
func (e *eye) outwaited(began time.Time, frames int) bool {
	if frames < 4 || e.scene.last.Sub(began) < e.patience.Settle {
		return false
	}
	if !e.scene.settled {
		e.ambient.learn(e.newest, e.patience.Settle/4)
		e.accept(e.scene)
	}
	return true
}

// lookLit is look for a step that needs to see something. A black screen gets the grace time to light up.
func (e *eye) lookLit(ctx context.Context) (*scene, error) {
	for began := time.Now(); ; {
		s, err := e.look(ctx)
		if err == nil && s.frame.Black() {
			err = errBlack
		}
		if !errors.Is(err, adb.ErrSecure) || time.Since(began) >= e.patience.Grace {
			return s, err
		}
		if err := clock.Sleep(ctx, e.patience.Still); err != nil {
			return nil, err
		}
	}
}

// awaitChange reports whether the screen leaves scene s by the deadline.
func (e *eye) awaitChange(ctx context.Context, s *scene, deadline time.Time) (bool, error) {
	for began := time.Now(); e.scene == s && s.last.Before(deadline); {
		if _, err := e.see(ctx, e.paceSince(began), nil); err != nil && !errors.Is(err, adb.ErrSecure) {
			return false, err
		}
	}
	return e.scene != s, nil
}

// held reports whether s was the last action's result, and not a screen on the way to it.
func (e *eye) held(ctx context.Context, s *scene) (bool, error) {
	deadline := e.acted.Add(e.patience.Hold)
	_, err := e.awaitChange(ctx, s, deadline)
	return !s.last.Before(deadline), err
}

// watchUntil keeps the scene up to date until done is closed. It takes few
// frames until that is about due, so that a fresh one is at hand then.
func (e *eye) watchUntil(ctx context.Context, done <-chan struct{}, due time.Time) error {
	for {
		early, late := due.Sub(e.camera.lastCame)-e.camera.latency, time.Since(due)/10
		easy := pace{rest: min(max(e.patience.Still, early, late), e.patience.Reaction)}
		if e.scene != nil && e.scene.last.Before(e.acted.Add(e.patience.Hold)) {
			easy.rest = time.Nanosecond
		}
		saw, err := e.see(ctx, easy, done)
		if !saw && !errors.Is(err, adb.ErrSecure) || saw && err != nil {
			return err
		}
	}
}

// expire makes the next look take a new frame.
func (e *eye) expire() {
	e.camera.stop()
	e.camera.lastCame = time.Time{}
}
