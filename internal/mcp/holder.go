package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"droidscene/adb"
)

// A holder keeps a phone open from one call to the next, so that a toast or a
// crash is still seen, and lets it go when the client falls silent. Calls take turns.
type holder struct {
	open func(context.Context, string) (Phone, error)
	idle time.Duration
	turn *semaphore.Weighted

	device string // the last one that the client named and got
	phone  Phone
	timer  *time.Timer
	calls  int
}

func newHolder(b Backend) *holder {
	return &holder{open: b.Open, idle: cmp.Or(b.Idle, 2*time.Minute), turn: semaphore.NewWeighted(1)}
}

// with calls use with the named device, or with the one used last.
func (h *holder) with(ctx context.Context, device string, use func(Phone) error) error {
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer h.turn.Release(1)
	if h.phone != nil && device == h.phone.Serial() {
		h.device = device // it was opened with no name; opening it afresh would forget the secrets' fields
	}
	if device = cmp.Or(device, h.device); device != h.device {
		if err := h.release(); err != nil {
			return err
		}
	}
	if h.phone == nil {
		phone, err := h.open(ctx, device)
		if err != nil {
			return err
		}
		h.phone, h.device = phone, device
	}
	err := use(h.phone)
	if errors.Is(err, adb.ErrUnreachable) {
		_ = h.release() // it is gone; the next call starts afresh
		return err
	}
	h.releaseWhenIdle()
	return err
}

// without lets the phone go and calls do, which may then lock devices for itself.
func (h *holder) without(ctx context.Context, do func() error) error {
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer h.turn.Release(1)
	if err := h.release(); err != nil {
		return err
	}
	return do()
}

func (h *holder) releaseWhenIdle() {
	if h.timer != nil {
		h.timer.Stop()
	}
	h.calls++
	last := h.calls
	h.timer = time.AfterFunc(h.idle, func() {
		_ = h.turn.Acquire(context.Background(), 1) // it fails only with its context
		defer h.turn.Release(1)
		if h.calls == last {
			_ = h.release() // no call is waiting to hear of it
		}
	})
}

func (h *holder) release() error {
	phone := h.phone
	if phone == nil {
		return nil
	}
	h.phone = nil
	return phone.Close()
}
