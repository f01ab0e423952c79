package mcp

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"droidscene/adb"
)

// A phoneSession keeps a phone open from one call to the next, so that a toast or a
// crash is still seen, and releases it when the client is idle. One call uses it at a time.
type phoneSession struct {
	open func(context.Context, string) (Phone, error)
	idle time.Duration
	lock *semaphore.Weighted

	device string // the last one that the client named and got
	phone  Phone
	timer  *time.Timer
	calls  int

	changed bool        // setDevice has been used on the open phone
	undone  atomic.Bool // a release has undone that, and the client has yet to be told
}

func newPhoneSession(b Backend) *phoneSession {
	return &phoneSession{open: b.Open, idle: cmp.Or(b.Idle, 2*time.Minute), lock: semaphore.NewWeighted(1)}
}

// with calls use with the named device, or with the one used last.
func (s *phoneSession) with(ctx context.Context, device string, use func(Phone) error) error {
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.lock.Release(1)
	if s.phone != nil && device == s.phone.Serial() {
		s.device = device // it was opened with no name; opening it afresh would undo setDevice
	}
	if device = cmp.Or(device, s.device); device != s.device {
		if err := s.release(); err != nil {
			return err
		}
	}
	if s.phone == nil {
		phone, err := s.open(ctx, device)
		if err != nil {
			return err
		}
		s.phone, s.device = phone, device
	}
	err := use(s.phone)
	if errors.Is(err, adb.ErrUnreachable) {
		_ = s.release() // it is gone; the next call starts afresh
		return err
	}
	s.releaseWhenIdle()
	return err
}

// without releases the phone and calls do, which may then lock devices for itself.
func (s *phoneSession) without(ctx context.Context, do func() error) error {
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.lock.Release(1)
	if err := s.release(); err != nil {
		return err
	}
	return do()
}

func (s *phoneSession) releaseWhenIdle() {
	if s.timer != nil {
		s.timer.Stop()
	}
	s.calls++
	last := s.calls
	s.timer = time.AfterFunc(s.idle, func() {
		_ = s.lock.Acquire(context.Background(), 1) // it fails only with its context
		defer s.lock.Release(1)
		if s.calls == last {
			_ = s.release() // no call is waiting to hear of it
		}
	})
}

func (s *phoneSession) release() error {
	phone := s.phone
	if phone == nil {
		return nil
	}
	if s.changed {
		s.undone.Store(true)
	}
	s.phone, s.changed = nil, false
	return phone.Close()
}
