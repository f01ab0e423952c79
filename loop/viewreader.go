package loop

import (
	"context"
	"errors"
	"slices"
	"time"

	"droidscene/adb"
	"droidscene/internal/observe"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
)

// A viewReader reads the view hierarchy, and keeps its last reading, since one takes seconds.
type viewReader struct {
	dev     screenDevice
	watcher *watch.Watcher
	log     *steplog.Log

	about observe.Picture
	views []adb.View
	// unreadable is why the last reading failed. Android takes ten seconds to give up on a screen that keeps moving.
	unreadable error
	failedFrom time.Time // the last action before that
}

// read returns the views of a picture, or observe.ErrScreenChanged if the screen is or becomes another.
func (r *viewReader) read(ctx context.Context, p observe.Picture) ([]adb.View, error) {
	w := r.watcher
	if p.State == r.about.State && watch.Identical(p.Raw, r.about.Raw) {
		return r.views, nil
	}
	if r.unreadable != nil && r.failedFrom.Equal(w.ActedAt()) && len(w.Animated()) > 0 {
		return nil, r.unreadable
	}
	if p.State != w.Current() && r.hasChanged(p) {
		return nil, observe.ErrScreenChanged
	}
	defer steplog.Time(&r.log.Step.Cost.Device)()
	wasMoving := len(w.Animated()) > 0
	var views []adb.View
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		views, err = r.dev.Views(ctx)
	}()
	watchErr := w.During(ctx, done, time.Time{}, nil)
	<-done
	if ended := time.Now(); watchErr == nil {
		watchErr = w.Wait(ctx, func() bool { return !w.Current().Last.Before(ended) }, ended)
	}
	if r.unreadable = nil; errors.Is(err, adb.ErrNoViews) {
		r.unreadable, r.failedFrom = err, w.ActedAt()
	}
	switch {
	case watchErr != nil:
		return nil, watchErr
	case r.hasChanged(p), r.unreadable != nil && wasMoving && len(w.Animated()) == 0:
		return nil, observe.ErrScreenChanged
	case err == nil:
		r.about, r.views = p, views
	}
	return views, err
}

// hasChanged reports whether the screen has been another since a picture, apart from what moves by itself.
func (r *viewReader) hasChanged(p observe.Picture) bool {
	w := r.watcher
	return slices.ContainsFunc(append(slices.Clone(w.History()), w.Current()), func(s *watch.State) bool {
		return !s.First.Before(p.State.First) && (s.Frame == nil || w.ChangedShare(p.Raw, s.Frame) > 0)
	})
}

// awaitStill follows a reading that failed. It gives observe.ErrScreenChanged once
// another is worth trying, or nil if nothing is moving or it is time to give up.
func (r *viewReader) awaitStill(ctx context.Context, p observe.Picture, giveUp func() bool, due time.Time) error {
	if giveUp() {
		return nil
	}
	w, again, moved := r.watcher, false, false
	// A spinner that has only just come up is not yet known to move.
	known := time.Now().Add(w.WatchTime() / 4)
	err := w.Wait(ctx, func() bool {
		now, moving := w.Current(), len(w.Animated()) > 0
		again, moved = moved && !moving || r.hasChanged(p), moved || moving
		isStill := !moving && !now.Last.Before(known) && w.Allows(now, watch.Need{Purpose: watch.ToJudge})
		return again || isStill || giveUp()
	}, due, known, w.WatchEnds())
	if err == nil && again {
		return observe.ErrScreenChanged
	}
	return err
}
