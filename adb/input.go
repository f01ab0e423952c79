package adb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/adb/internal/scrcpy"
)

// Android's codes for the keys that we press ourselves.
const (
	keyBack          = 4
	keyA             = 29
	keyV             = 50
	keyEnter         = 66
	keyBackspace     = 67
	keyPageUp        = 92
	keyPageDown      = 93
	keyEscape        = 111
	keyForwardDelete = 112
	keyControl       = 113
	keyHome          = 122
	keyEnd           = 123
	keyPaste         = 279
)

const (
	pollPause = 15 * time.Millisecond
	// A batch of commands must fit an old device's request, and end soon when each starts a VM.
	batchBytes    = 3400
	batchCommands = 16
	keysPerCall   = 200
	maxPresses    = 10000
)

// input returns the start of an input command for the display in use.
func (d *Device) input() string {
	if id := d.currentDisplay().id; id != 0 {
		return fmt.Sprint("input -d ", id)
	}
	return "input"
}

// inject runs input commands in order, each at most once. lasting is how long they are meant to take.
func (d *Device) inject(ctx context.Context, lasting time.Duration, commands ...string) error {
	_, err := d.injectThen(ctx, lasting, commands, "")
	return err
}

const thenMark = "~then"

// injectThen is inject followed, in the same round trip, by a command that only reads.
func (d *Device) injectThen(ctx context.Context, lasting time.Duration, commands []string, question string) (answer string, err error) {
	for len(commands) > 0 {
		n, size := 1, len(commands[0])
		for ; n < min(len(commands), batchCommands) && size+len(commands[n]) < batchBytes; n++ {
			size += len(commands[n]) + len(" && ")
		}
		action := strings.Join(commands[:n], " && ")
		if commands = commands[n:]; len(commands) == 0 && question != "" {
			action += " && { echo '" + thenMark + "'; " + question + " 2>/dev/null; true; }"
		}
		d.lastInput.Store(time.Now().UnixNano())
		out, _, err := d.deliver(ctx, action, d.usualLimit()+lasting)
		if err != nil {
			return "", err
		}
		var answered bool
		out.Stdout, answer, answered = strings.Cut(out.Stdout, thenMark)
		if err := inputFailure(out); err != nil || answered {
			return answer, err
		}
	}
	if question == "" {
		return "", nil
	}
	out, err := d.ask(ctx, question)
	return out.Stdout, err
}

// An inputError is a complaint from the input tool, which may quote what was typed.
type inputError string

func (e inputError) Error() string { return "the device refused the input: " + string(e) }

// inputFailure judges input by its output too, since many of its errors exit with 0.
func inputFailure(out Output) error {
	var said []string
	for line := range strings.Lines(out.text()) {
		// Some old builds start every VM with warnings from the linker.
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "WARNING: linker") {
			said = append(said, line)
		}
	}
	switch {
	case strings.Contains(out.text(), "INJECT_EVENTS"):
		return errInjectDenied
	case len(said) > 0 || out.Exit != 0:
		return inputError(Output{Stdout: strings.Join(said, ""), Exit: out.Exit}.failureText())
	}
	return nil
}

// unknownCommand reports whether input lacks a verb, and so did nothing.
func unknownCommand(err error) bool {
	complaint, is := errors.AsType[inputError](err)
	return is && strings.Contains(string(complaint), "Unknown command")
}

// withheld drops the device's words from an error about secret text.
func withheld(err error) error {
	if _, is := errors.AsType[inputError](err); is {
		return inputError("its message is withheld, since the text is secret")
	}
	return err
}

func (d *Device) keyCommands(codes []int) []string {
	var commands []string
	for some := range slices.Chunk(codes, keysPerCall) {
		commands = append(commands, d.input()+" keyevent "+words(some))
	}
	return commands
}

func words(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

// Press presses a key, times over. All codes but the last are modifiers to hold.
func (d *Device) Press(ctx context.Context, codes []int, times int) error {
	times = max(times, 1)
	if len(codes) == 0 || times > maxPresses {
		return fmt.Errorf("cannot press %d keys %d times: give one key or combination, at most %d times", len(codes), times, maxPresses)
	}
	control := d.quickControl()
	if control == nil && len(codes) == 1 {
		return d.inject(ctx, 0, d.keyCommands(slices.Repeat(codes, times))...)
	}
	if d.props.API >= apiMetaKeys {
		err := d.inject(ctx, 0, slices.Repeat([]string{d.input() + " keycombination " + words(codes)}, times)...)
		if !unknownCommand(err) {
			return err
		}
	}
	control, err := d.needControl(ctx, "hold a modifier key on Android "+d.props.Release)
	if err != nil {
		return err
	}
	return d.send(ctx, control, timedMessage{message: slices.Repeat(scrcpy.Chord(codes...), times)})
}
