package adb

import (
	"context"
	"fmt"
	"sync"
	"time"

	"droidscene/internal/clock"
)

const (
	retryPause = 100 * time.Millisecond
	// untimed is the limit of a call that may take as long as it likes while the device stays responsive.
	untimed time.Duration = 0
	// background is the limit of a stream that is idle by nature, and that nobody waits for.
	background time.Duration = -1
)

// usualLimit outlasts the 30 s for which input waits on an app that is not responding.
func (d *Device) usualLimit() time.Duration { return d.options.HangTimeout * 9 / 4 }

// service opens one of the device's services and hands it to use. To exceed
// limit is to lose the device.
func (d *Device) service(ctx context.Context, name string, limit time.Duration, use func(*conn) error) error {
	if d.lifetime.Err() != nil {
		return context.Cause(d.lifetime)
	}
	ctx, cancel := d.bind(ctx)
	defer cancel()
	if limit > 0 {
		defer time.AfterFunc(limit, func() {
			d.end(unreachable("device %s has hung: a command did not end within %v", d.serial, limit))
		}).Stop()
	}
	if limit != background {
		d.hangs.asked()
		defer func() { d.hangs.ended(ctx.Err() == nil) }()
	}
	c, err := d.server.open(ctx, "host:transport:"+d.serial, name)
	if err == nil {
		defer c.Close()
		err = use(c)
	}
	return causeOf(ctx, err)
}

// bind makes ctx end when the device is lost or closed, and for that reason.
func (d *Device) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(d.lifetime, func() { cancel(context.Cause(d.lifetime)) })
	return ctx, func() {
		unhook()
		cancel(nil)
	}
}

// retry repeats try while the link is down, and gives the device up after DropTimeout.
func (d *Device) retry(ctx context.Context, try func() error) error {
	err := try()
	if !dropped(err) {
		return err
	}
	d.noteDrop()
	waiting, cancel := context.WithTimeout(ctx, d.options.DropTimeout)
	defer cancel()
	for n := 1; dropped(err); n++ {
		if n%10 == 0 && IsNetworkSerial(d.serial) {
			// A restarted server has forgotten its network devices. The next try shows whether this helped.
			_, _ = d.server.query(waiting, "host:connect:"+d.serial)
		}
		if clock.Sleep(waiting, min(retryPause, d.options.DropTimeout/20)) != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			d.end(unreachable("device %s has been out of reach for %v: %s", d.serial, d.options.DropTimeout, err.Error()))
			return context.Cause(d.lifetime)
		}
		err = try()
	}
	return err
}

// noteDrop tells of a drop once, however many calls it breaks.
func (d *Device) noteDrop() {
	now := time.Now()
	if last := d.lastDrop.Swap(&now); last == nil || now.Sub(*last) > d.options.DropTimeout {
		d.options.Notice(fmt.Sprintf("The link to %s is down; waiting up to %v for it.", d.serial, d.options.DropTimeout))
	}
}

// A hangDetector knows whether an answer is outstanding, and since when it has been silent.
type hangDetector struct {
	mu        sync.Mutex
	open      int
	abandoned bool // a call was cancelled, and none has been answered since
	since     time.Time
}

func (p *hangDetector) asked() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == 0 && !p.abandoned {
		p.since = time.Now()
	}
	p.open++
}

func (p *hangDetector) ended(answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open--
	if p.abandoned = !answered; answered {
		p.since = time.Now()
	}
}

func (p *hangDetector) silence() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == 0 && !p.abandoned {
		return 0
	}
	return time.Since(p.since)
}

// watchForHang tells a slow command from a frozen device: only the second ignores a trivial one too.
func (d *Device) watchForHang() {
	tick := d.options.HangTimeout / 8
	for clock.Sleep(d.lifetime, tick) == nil {
		if d.hangs.silence() > tick {
			_ = d.ping(d.lifetime) // a hang ends the device's life; a drop is the waiting call's business
		}
	}
}

func (d *Device) ping(ctx context.Context) error {
	_, err := d.runOnce(ctx, "true", d.options.HangTimeout)
	return err
}
