package adb

import (
	"context"
	"fmt"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

const (
	// noOpKey counts as activity and returns once the app has handled all earlier input, yet means nothing.
	noOpKey  = "input keyevent 0"
	wakeKey  = "input keyevent 224"
	sleepKey = "input keyevent 223"
	// keepAwakeAfter is well under 15 s, the shortest screen time-out that Settings offers.
	keepAwakeAfter = 8 * time.Second
)

var (
	powerCommand = filtered("dumpsys power", dump.PowerLines)
	lockCommands = [2]string{filtered("dumpsys window displays", dump.LockLines), filtered("dumpsys window policy", dump.LockLines)}
)

// wake lights a sleeping screen and unlocks it, and reports whether it was
// asleep. A screen that is already lit is unlocked only if always is set.
func (d *Device) wake(ctx context.Context, always bool) (bool, error) {
	d.waking.Lock()
	defer d.waking.Unlock()
	awake := func() (bool, error) {
		out, err := d.ask(ctx, powerCommand)
		return !dump.ParsePower(out.Stdout).Asleep, err
	}
	lit, err := awake()
	if err != nil || lit && !always {
		return false, err
	}
	if !lit {
		if always {
			d.addCleanup(sleepKey)
		}
		if _, err := d.ask(ctx, wakeKey); err != nil {
			return false, err
		}
		if on, err := clock.Poll(ctx, 4*d.options.FocusTimeout, pollPause, awake); err != nil {
			return false, err
		} else if !on {
			return false, unreachable("the screen of %s is off and does not wake; press its power button", d.serial)
		}
		d.captures.woken.Store(time.Now().UnixNano())
		d.options.Notice("Woke the screen.")
	}
	return !lit, d.unlock(ctx)
}

func (d *Device) unlock(ctx context.Context) error {
	unlocked := func() (bool, error) {
		answers, err := d.askAll(ctx, lockCommands[:]...)
		return !dump.Locked(answers[0].Stdout + answers[1].Stdout), err
	}
	if open, err := unlocked(); open || err != nil {
		return err
	}
	// This clears a lock without a PIN, and brings up the PIN pad of one with.
	if _, err := d.ask(ctx, "wm dismiss-keyguard"); err != nil {
		return err
	}
	if open, err := clock.Poll(ctx, d.options.FocusTimeout, pollPause, unlocked); open || err != nil {
		return err
	}
	if d.options.PIN == "" {
		d.options.Notice("The screen is locked, and no PIN was given.")
		return nil
	}
	if !hasKeys(d.options.PIN) {
		return unreachable("cannot unlock %s: the PIN has characters that adb cannot type", d.serial)
	}
	d.addCleanup(sleepKey)
	// One try only: more would lock the owner out.
	err := d.inject(ctx, 0, append(textCommands("input", d.options.PIN), fmt.Sprint("input keyevent ", keyEnter))...)
	if err != nil && !maybeDelivered(err) {
		return withheld(err)
	}
	if open, err := clock.Poll(ctx, 4*d.options.FocusTimeout, pollPause, unlocked); err != nil {
		return err
	} else if !open {
		return unreachable("device %s is still locked after its PIN was typed; check the PIN", d.serial)
	}
	d.options.Notice("Unlocked the screen.")
	return nil
}

// keepAwake stands in for a user during long waits. Unlike the stay-awake
// setting it works on battery, and leaves nothing behind if we are killed.
func (d *Device) keepAwake(ctx context.Context) {
	for clock.Sleep(ctx, keepAwakeAfter/4) == nil {
		if time.Since(time.Unix(0, d.lastInput.Load())) <= keepAwakeAfter {
			continue
		}
		// A key that waits 5 s for an app's first window makes Android report the app as not responding.
		out, err := d.runOnce(ctx, d.windowsCommand(), background)
		if w := dump.ParseWindows(out.Stdout, d.currentDisplay().id); err != nil || w.Activity != "" && w.Focus == "" {
			continue
		}
		d.lastInput.Store(time.Now().UnixNano())
		_, _ = d.runOnce(ctx, noOpKey, background) // a screen that sleeps all the same is woken by the next capture
	}
}
