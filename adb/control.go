package adb

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"droidscene/adb/internal/scrcpy"
	"droidscene/internal/clock"
)

var (
	errNoScrcpy     = errors.New("scrcpy-server was not found")
	errControlEnded = errors.New("scrcpy-server has stopped")
	otherVersion    = regexp.MustCompile(`server version \(([\w.-]+)\) does not match`)
)

// scrcpyState holds a device's latest scrcpy-server.
type scrcpyState struct {
	mu      sync.Mutex
	current *control
	pushed  atomic.Bool
}

// A control is one run of scrcpy-server, with its control socket.
type control struct {
	display  int
	ready    chan struct{} // closed once socket is set
	socket   *conn
	replies  chan scrcpy.Reply
	lifetime context.Context // ends, with the reason, when the server is of no more use
	stop     context.CancelCauseFunc
	sequence atomic.Uint64
}

func (c *control) wasReady() bool {
	select {
	case <-c.ready:
		return true
	default:
		return false
	}
}

// startScrcpy returns the device's scrcpy-server, starting it in the background
// if need be. One that cannot start is not tried again. It is nil without the file.
func (d *Device) startScrcpy() *control {
	if d.options.Scrcpy == "" {
		return nil
	}
	d.scrcpy.mu.Lock()
	defer d.scrcpy.mu.Unlock()
	display := d.currentDisplay().id
	if c := d.scrcpy.current; c != nil {
		if lost := c.lifetime.Err() != nil && (c.wasReady() || dropped(context.Cause(c.lifetime))); !lost && c.display == display {
			return c
		}
		c.stop(errControlEnded)
	}
	c := &control{display: display, ready: make(chan struct{}), replies: make(chan scrcpy.Reply, 8)}
	c.lifetime, c.stop = context.WithCancelCause(d.backgroundCtx)
	d.scrcpy.current = c
	d.inBackground(func(context.Context) { c.stop(d.runScrcpy(c)) })
	return c
}

// runScrcpy returns why the server ended.
func (d *Device) runScrcpy(c *control) error {
	jar := d.tempFile("jar")
	if !d.scrcpy.pushed.Load() {
		if err := d.pushFile(c.lifetime, d.options.Scrcpy, jar); err != nil {
			return err
		}
		d.scrcpy.pushed.Store(true)
	}
	// The server insists on being told its own version, and says what that is when told another.
	guess, _ := d.server.scrcpyVersions.LoadOrStore(d.options.Scrcpy, pinnedScrcpyVersion)
	version := guess.(string)
	for range 2 {
		if !scrcpy.Supported(version) {
			return fmt.Errorf("%s is version %s, and 3.0.1 or later is needed", d.options.Scrcpy, version)
		}
		said, err := d.serveScrcpy(c, jar, version)
		actual := group(otherVersion, said)
		if actual == "" {
			return cmp.Or(err, fmt.Errorf("%w: %s", errControlEnded, excerpt(said)))
		}
		version = actual
		d.server.scrcpyVersions.Store(d.options.Scrcpy, version)
	}
	return fmt.Errorf("%s does not accept its own version, %s", d.options.Scrcpy, version)
}

// serveScrcpy runs the server to its end, and returns the start of what it printed.
func (d *Device) serveScrcpy(c *control, jar, version string) (said string, err error) {
	id := fmt.Sprintf("%08x", rand.Int32())
	command := fmt.Sprintf("CLASSPATH=%s app_process / com.genymobile.scrcpy.Server %s scid=%s display_id=%d tunnel_forward=true "+
		"video=false audio=false control=true cleanup=false power_on=false clipboard_autosync=false log_level=warn 2>&1", jar, version, id, c.display)
	ctx, cancel := context.WithCancel(c.lifetime)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer cancel()
	listener.Go(func() { d.listenToScrcpy(ctx, c, "localabstract:scrcpy_"+id) })
	err = d.stream(ctx, command, background, func(p *process) error {
		lines := bufio.NewScanner(p)
		for lines.Scan() {
			if strings.Contains(lines.Text(), "INJECT_EVENTS") {
				return errInjectDenied
			}
			if len(said) < maxStderr {
				said += lines.Text() + "\n"
			}
		}
		return lines.Err()
	})
	return said, err
}

// listenToScrcpy connects once the server listens, and passes its replies on.
func (d *Device) listenToScrcpy(ctx context.Context, c *control, socket string) {
	for began := time.Now(); clock.Sleep(ctx, 2*pollPause) == nil; {
		err := d.service(ctx, socket, background, func(socket *conn) error {
			if err := scrcpy.ReadGreeting(socket); err != nil {
				return err
			}
			c.socket = socket
			close(c.ready)
			for {
				reply, err := scrcpy.ReadReply(socket)
				if err != nil {
					return err
				}
				select {
				case c.replies <- reply:
				default: // nobody asked
				}
			}
		})
		if c.wasReady() {
			c.stop(errControlEnded)
			return
		}
		if time.Since(began) > d.options.HangTimeout {
			c.stop(fmt.Errorf("scrcpy-server did not start within %v: %s", d.options.HangTimeout, err.Error()))
		}
	}
}

// quickControl returns scrcpy-server if it is ready now and input would be slow.
func (d *Device) quickControl() *control {
	if d.props.API >= apiQuickInput {
		return nil
	}
	d.startScrcpy()
	return d.runningControl()
}

// runningControl returns scrcpy-server if it is ready now, and does not start it.
func (d *Device) runningControl() *control {
	d.scrcpy.mu.Lock()
	defer d.scrcpy.mu.Unlock()
	if c := d.scrcpy.current; c != nil && c.wasReady() && c.lifetime.Err() == nil && c.display == d.currentDisplay().id {
		return c
	}
	return nil
}

// awaitControl waits for scrcpy-server, or says why there is none.
func (d *Device) awaitControl(ctx context.Context) (ready *control, err error) {
	if d.options.Scrcpy == "" {
		return nil, errNoScrcpy
	}
	ctx, cancel := d.bind(ctx)
	defer cancel()
	d.hangs.asked()
	defer func() { d.hangs.ended(err == nil) }()
	err = d.retry(ctx, func() error {
		c := d.startScrcpy()
		select {
		case <-c.ready:
			ready = c
			return nil
		case <-c.lifetime.Done():
			return context.Cause(c.lifetime)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	return ready, err
}

// needControl is awaitControl for a task that nothing else can do.
func (d *Device) needControl(ctx context.Context, task string) (*control, error) {
	c, err := d.awaitControl(ctx)
	if err != nil && !errors.Is(err, ErrUnreachable) && ctx.Err() == nil {
		err = fmt.Errorf(`cannot %s without scrcpy-server (%w); run "droidscene doctor --fix" to fetch it`, task, err)
	}
	return c, err
}

// A timedMessage is a message for scrcpy-server, and the pause before it.
type timedMessage struct {
	pause   time.Duration
	message []byte
}

// send writes to the control socket. Touches and keys get no reply, so it then
// makes a round trip over the same link: if the socket outlives that, they arrived.
func (d *Device) send(ctx context.Context, c *control, messages ...timedMessage) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	d.lastInput.Store(time.Now().UnixNano())
	defer time.AfterFunc(d.usualLimit()+maxGesture, func() { c.stop(errControlEnded) }).Stop()
	d.hangs.asked()
	var err error
	due := time.Now()
	for i := 0; i < len(messages) && err == nil; i++ {
		due = due.Add(messages[i].pause)
		_ = clock.Sleep(ctx, time.Until(due)) // when cancelled, hurry on: no finger may stay down
		_, err = c.socket.Write(messages[i].message)
	}
	d.hangs.ended(false)
	if err == nil {
		err = d.ping(ctx)
	}
	if err = cmp.Or(err, context.Cause(c.lifetime)); err == nil {
		return nil
	}
	return d.controlLost(ctx, c)
}

// controlLost waits until the device is back, and says what became of messages that were on their way.
func (d *Device) controlLost(ctx context.Context, c *control) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if c.stop(errControlEnded); errors.Is(context.Cause(c.lifetime), errInjectDenied) {
		return errInjectDenied
	}
	return cmp.Or(d.retry(ctx, func() error { return d.ping(ctx) }), ErrMaybeDelivered)
}
