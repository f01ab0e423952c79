package adb

import (
	"context"
	"errors"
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
	// lockDelay is how long after waking the lock screen may still come up, if the screen had only just gone off.
	lockDelay = 400 * time.Millisecond
)

var (
	powerCommand = filtered("dumpsys power", dump.PowerLines)
	lockCommands = [2]string{filtered("dumpsys window displays", dump.LockLines), filtered("dumpsys window policy", dump.LockLines)}
)

// wake lights a sleeping screen and unlocks it. When the device is being
// opened, a lit screen is unlocked too, and Close puts a sleeping one back to sleep.
func (d *Device) wake(ctx context.Context, opening bool) error {
	d.waking.Lock()
	defer d.waking.Unlock()
	var power dump.Power
	awake := func() (bool, error) {
		out, err := d.ask(ctx, powerCommand)
		power = dump.ParsePower(out.Stdout)
		return !power.Asleep, err
	}
	lit, err := awake()
	switch {
	case err != nil, lit && !opening:
		return err
	case lit:
		return d.unlock(ctx, 0)
	}
	// A TV goes from its screen saver to standby on the sleep key, and may leave the network.
	if opening && !power.Dreaming {
		d.addCleanup(sleepKey)
	}
	out, err := d.ask(ctx, wakeKey)
	if err != nil {
		return err
	}
	if refused := inputFailure(out); errors.Is(refused, errInjectDenied) {
		d.dropCleanup(sleepKey)
		return refused
	}
	if on, err := clock.Poll(ctx, 4*d.options.FocusTimeout, pollPause, awake); err != nil {
		return err
	} else if !on {
		return unreachable("the screen of %s is off and does not wake; press its power button", d.serial)
	}
	d.captures.woken.Store(time.Now().UnixNano())
	d.options.Notice("Woke the screen.")
	return d.unlock(ctx, min(lockDelay, d.options.FocusTimeout))
}

// unlock clears the lock screen, if that shows within a time.
func (d *Device) unlock(ctx context.Context, within time.Duration) error {
	locked := func() (bool, error) {
		answers, err := d.askAll(ctx, lockCommands[:]...)
		return dump.Locked(answers[0].Stdout + answers[1].Stdout), err
	}
	unlocked := func() (bool, error) {
		shows, err := locked()
		return !shows, err
	}
	if shows, err := clock.Poll(ctx, within, within/4, locked); !shows || err != nil {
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
// The key reaches the app and resets its idle timers, so it is sent no more often than the screen's timeout needs.
func (d *Device) keepAwake(ctx context.Context, screenTimeout time.Duration) {
	idle := max(keepAwakeAfter, screenTimeout*3/4-keepAwakeAfter)
	for clock.Sleep(ctx, keepAwakeAfter/4) == nil {
		if time.Since(time.Unix(0, d.lastInput.Load())) <= idle {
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
