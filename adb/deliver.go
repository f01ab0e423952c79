package adb

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"droidscene/internal/clock"
)

const receiptReply = "~receipt "

// deliver runs an action at most once. The device notes the action's number in
// a file before it and its exit status after it, and answers a repeat from that
// file, so the request is safe to send again after a drop. heard is false when
// the action finished but its output was lost.
func (d *Device) deliver(ctx context.Context, action string, limit time.Duration) (out Output, heard bool, err error) {
	select {
	case d.acting <- struct{}{}:
		defer func() { <-d.acting }()
	case <-ctx.Done():
		return out, false, context.Cause(ctx)
	}
	d.actions++
	if limit != untimed {
		// Outliving a hang-up finishes the receipt, and leaves no finger on the screen.
		action = "trap '' HUP 2>/dev/null; " + action
	}
	command := fmt.Sprintf(`{ read r; read e; } 2>/dev/null <%[1]s; if [ "$r" = %[2]d ]; then echo "%[3]s$e"; `+
		`else echo %[2]d >%[1]s || exit; %[4]s; e=$?; echo $e >>%[1]s; exit $e; fi`, d.tempFile("receipt"), d.actions, receiptReply, action)

	// An action with half a receipt may still be running.
	finished, err := clock.Poll(ctx, d.options.DropTimeout/15, retryPause, func() (bool, error) {
		if out, err = d.askWithin(ctx, command, limit); err != nil {
			return false, err
		}
		status, repeated := strings.CutPrefix(out.Stdout, receiptReply)
		if heard = !repeated; heard {
			return true, nil
		}
		exit, unfinished := strconv.Atoi(strings.TrimSpace(status))
		out = Output{Exit: exit}
		return unfinished == nil, nil
	})
	if err == nil && !finished {
		err = ErrMaybeDelivered
	}
	return out, heard, err
}

func maybeDelivered(err error) bool { return errors.Is(err, ErrMaybeDelivered) }
