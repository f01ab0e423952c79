package sim

import (
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/sim/internal/shell"
)

var (
	inputSources = []string{"touchscreen", "touchpad", "touchnavigation", "mouse", "stylus", "keyboard", "dpad", "gamepad", "joystick", "trackball"}
	// inputSince gives the API level that brought each command.
	inputSince = map[string]int{"tap": 1, "swipe": 1, "text": 1, "keyevent": 1, "draganddrop": 26, "motionevent": 30, "keycombination": 31}

	errArguments = errors.New("java.lang.IllegalArgumentException: Invalid arguments")
	errNoKey     = errors.New("java.lang.NullPointerException: Attempt to get length of null array")
	errDenied    = errors.New("java.lang.SecurityException: Injecting input events requires the caller to have the INJECT_EVENTS permission.") //nolint:staticcheck // Android's wording
)

// inputFinger is the one finger that "input" has.
const inputFinger = 1 << 40

// input injects events. Like Android's, it reports most mistakes with status 0.
func (p *Phone) input(ctx context.Context, c *shell.Call) int {
	args, api, display := c.Args, p.options.API, 0
	if len(args) > 0 && slices.Contains(inputSources, args[0]) {
		args = args[1:]
	}
	if len(args) > 1 && args[0] == "-d" && api >= 29 {
		display, _ = strconv.Atoi(args[1])
		args = args[2:]
	}
	if len(args) == 0 {
		return c.Fail(0, "Usage: input [<source>] <command> [<arg>...]")
	}
	command, args := args[0], args[1:]
	var err error
	switch since := inputSince[command]; {
	case command == "scroll" && api >= 35:
		return c.Unsupported()
	case (since == 0 || api < since) && api < 31:
		return c.Fail(0, "Error: Unknown command: %s\nUsage: input [<source>] <command> [<arg>...]", command)
	case since == 0:
		return c.Say("Unknown command: %s", command)
	case p.options.DenyInput:
		err = errDenied
	case command == "text":
		err = p.inputText(args)
	case command == "keyevent":
		err = p.inputKeys(args)
	case command == "keycombination":
		err = p.inputCombination(args)
	default:
		err = p.inputTouch(ctx, command, args, display)
	}
	switch {
	case err == nil:
		return 0
	case api >= 31:
		return c.Fail(255, "\nException occurred while executing '%s':\n%v\n\tat com.android.server.input.InputShellCommand.onCommand(InputShellCommand.java:251)", command, err)
	case errors.Is(err, errArguments):
		return c.Fail(0, "Error: Invalid arguments for command: %s\nUsage: input [<source>] <command> [<arg>...]", command)
	}
	return c.Fail(137, "%v\n\tat com.android.commands.input.Input.main(Input.java:71)", err)
}

func (p *Phone) inputText(args []string) error {
	if len(args) == 0 || len(args) > 1 && p.options.API < 31 {
		return errArguments
	}
	text := strings.ReplaceAll(args[0], "%s", " ")
	if strings.ContainsFunc(text, func(r rune) bool { return !hasKey(r) }) {
		return errNoKey
	}
	p.change(func() {
		p.endBurst()
		p.typeText(text)
	})
	return nil
}

func (p *Phone) inputKeys(args []string) error {
	times := 1
	if len(args) > 0 && args[0] == "--doubletap" && p.options.API >= 31 {
		times, args = 2, args[1:]
	} else if len(args) > 0 && args[0] == "--longpress" {
		args = args[1:]
	}
	if len(args) == 0 {
		return errArguments
	}
	p.change(func() {
		p.endBurst()
		for _, name := range args {
			for range times {
				p.press(keyCode(name), 0)
			}
		}
	})
	return nil
}

func (p *Phone) inputCombination(args []string) error {
	// Before API 33 the keys go down together, but no event says which modifiers are held.
	withMeta := p.options.API >= 33
	if len(args) > 1 && args[0] == "-t" && withMeta {
		args = args[2:]
	}
	if len(args) < 2 || slices.ContainsFunc(args, func(name string) bool { return keyCode(name) == 0 }) {
		return errArguments
	}
	p.change(func() {
		var meta int
		for _, name := range args {
			if p.press(keyCode(name), meta); withMeta {
				meta |= modifiers[keyCode(name)]
			}
		}
	})
	return nil
}

func (p *Phone) inputTouch(ctx context.Context, command string, args []string, display int) error {
	var phase string
	if command == "motionevent" && len(args) > 0 {
		phase, args = strings.ToLower(args[0]), args[1:]
	}
	var n []float64
	for _, arg := range args {
		v, err := strconv.ParseFloat(arg, 32)
		if err != nil {
			return errArguments
		}
		n = append(n, v)
	}
	touch := func(phase string, x, y float64) { p.change(func() { p.touch(phase, inputFinger, x, y, display) }) }
	switch {
	case phase == "cancel" && p.options.API >= 31:
		p.change(func() { delete(p.touches.fingers, inputFinger) })
	case len(n) == 2 && (phase == "down" || phase == "move" || phase == "up"):
		touch(phase, n[0], n[1])
	case len(n) == 2 && command == "tap":
		p.change(func() {
			p.touch("down", inputFinger, n[0], n[1], display)
			p.touch("up", inputFinger, n[0], n[1], display)
		})
	case (len(n) == 4 || len(n) == 5) && (command == "swipe" || command == "draganddrop"):
		length, hold := time.Duration(append(n, 300)[4])*time.Millisecond, time.Duration(0)
		if command == "draganddrop" {
			if hold = longPress; p.options.API < 30 {
				length += hold
			}
		}
		p.sweep(ctx, hold, length, func(phase string, t float64) {
			p.touch(phase, inputFinger, n[0]+(n[2]-n[0])*t, n[1]+(n[3]-n[1])*t, display)
		})
	default:
		return errArguments
	}
	return nil
}

// sweep lands a finger, holds it, and moves it evenly until length is over.
// The events are stamped with their due times, so that a busy host cannot change their speed.
func (p *Phone) sweep(ctx context.Context, hold, length time.Duration, touch func(phase string, t float64)) {
	const frame = 16 * time.Millisecond
	began := time.Now()
	ahead := locked(&p.mu, func() time.Duration { return p.touches.ahead })
	at := func(due time.Duration, phase string, t float64) {
		if p.options.Costs.Gestures {
			_ = pause(ctx, due-time.Since(began))
		}
		p.change(func() {
			p.touches.ahead = ahead + due - time.Since(began)
			touch(phase, t)
		})
	}
	at(0, "down", 0)
	for due := hold + frame; due < length; due += frame {
		at(due, "move", float64(due)/float64(length))
	}
	at(max(hold, length), "up", 1)
}

// touch delivers one event, given in pixels, to the app if that is on the display.
func (p *Phone) touch(phase string, id int64, x, y float64, display int) {
	switch s := p.sampleAt(x, y); {
	case display != p.options.Display || p.asleep:
		if phase == "up" {
			p.facts.Missed = append(p.facts.Missed, image.Pt(int(x), int(y)))
		}
	case phase == "down":
		p.down(id, s)
	case phase == "move":
		p.move(id, s)
	default:
		p.up(id, s)
	}
}
