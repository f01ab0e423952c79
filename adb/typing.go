package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"
	"unicode/utf8"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/scrcpy"
	"droidscene/internal/clock"
)

// Typing is text for a field.
type Typing struct {
	At    *image.Point // the field to tap first; nil types at the focus
	Text  string
	Clear bool // empty the field first

	KeepKeyboard *bool         // nil follows Options.KeepKeyboard
	Delay        time.Duration // the pause after each character
	Sequential   bool          // send the characters one by one
	Bulk         bool          // send the text in one piece, if scrcpy-server or ADBKeyBoard is at hand
	Secret       bool          // keep every part of the text out of errors

	// Focused, if set, reports whether the screen at the field has changed since
	// before the tap. It is asked when the device gives no sign of its own.
	Focused func(context.Context) (bool, error)
}

const (
	// The keys of one call share a timestamp, and Android drops those that wait too long.
	charactersPerCall = 50
	// Longer text is pasted if it can be.
	mostByKeys = 500
	redoLimit  = 2
)

// hasKeys reports whether "input text" can type text. It types a newline as Enter.
func hasKeys(text string) bool { return !strings.ContainsFunc(text, lacksKey) }

// A tab has a key, but that would move the focus.
func lacksKey(r rune) bool { return (r < ' ' || r > '~') && r != '\n' }

// textCommands types text that hasKeys. input reads "%s" as a space, with no escape, so a call ends between the two.
func textCommands(input, text string) []string {
	var commands []string
	for text != "" {
		n := min(len(text), charactersPerCall)
		if i := strings.Index(text[:n], "%s"); i >= 0 {
			n = i + 1
		}
		commands = append(commands, input+" text "+Quote(text[:n]))
		text = text[n:]
	}
	return commands
}

// Type taps a field, waits for a sign that it has the focus, and puts exactly
// t.Text into it. If the device cannot type that text, it touches nothing.
func (d *Device) Type(ctx context.Context, t Typing) error {
	if !t.Bulk {
		t.Delay = cmp.Or(t.Delay, d.options.TypeDelay)
	}
	t.Text = strings.ReplaceAll(t.Text, "\r\n", "\n")
	way, err := d.routeFor(ctx, t)
	if err != nil {
		return err
	}
	editor, err := d.focus(ctx, t)
	if err != nil {
		return err
	}
	err = d.typeBy(ctx, t, way, editor)
	if errors.Is(err, errPasteRefused) {
		if other, askErr := d.routeWithoutClipboard(ctx); askErr != nil {
			err = askErr
		} else if other != byKeys || hasKeys(t.Text) {
			err = d.typeBy(ctx, t, other, editor)
		}
	}
	if t.Secret {
		return withheld(err)
	}
	return err
}

func (d *Device) typeBy(ctx context.Context, t Typing, way route, editor dump.Editor) (err error) {
	var restore string
	if way == byBroadcast {
		restore, err = d.switchToADBKeyboard(ctx)
	}
	if err == nil {
		err = d.fill(ctx, t, way, editor)
	}
	if way == byClipboard {
		err = cmp.Or(err, d.closeClipPreview(ctx))
	}
	if restore != "" {
		err = cmp.Or(err, d.runCleanup(ctx, restore))
	}
	return err
}

func (d *Device) routeFor(ctx context.Context, t Typing) (route, error) {
	switch {
	case !utf8.ValidString(t.Text) || strings.Contains(t.Text, "\x00"):
		return "", errors.New("cannot type the text: it is not valid UTF-8, or holds a NUL")
	case len(t.Text) > scrcpy.MaxClipboard:
		return "", fmt.Errorf("cannot type %d bytes of text; the most is %d", len(t.Text), scrcpy.MaxClipboard)
	}
	oneByOne := t.Sequential || t.Delay > 0
	// Enter sends the message in some fields, where a pasted newline is only a newline.
	betterPasted := t.Bulk || d.options.AlwaysPaste || !oneByOne && (len(t.Text) > mostByKeys || strings.Contains(t.Text, "\n"))
	if t.Text == "" || hasKeys(t.Text) && !betterPasted {
		return byKeys, nil
	}
	way, why, err := d.unicodeRoute(ctx)
	if err != nil || way != byKeys || hasKeys(t.Text) {
		return way, err
	}
	what := "this text"
	if !t.Secret {
		r, _ := utf8.DecodeRuneInString(t.Text[strings.IndexFunc(t.Text, lacksKey):])
		what = fmt.Sprintf("%q", r)
	}
	return "", fmt.Errorf(`cannot type %s: adb alone types only plain ASCII, and %w; run "droidscene doctor --fix" to fetch it, or install ADBKeyBoard`, what, why)
}

// fill enters the text in the field that has the focus, checks it, and hides the keyboard.
func (d *Device) fill(ctx context.Context, t Typing, way route, editor dump.Editor) error {
	after, err := d.enter(ctx, t, way, editor)
	// Replacing a field's text twice is the same as once, unless an Enter has sent it.
	repeatable := t.Clear && (way != byKeys || !strings.Contains(t.Text, "\n"))
	for redone := 0; maybeDelivered(err) && repeatable && redone < redoLimit; redone++ {
		if now, askErr := d.editor(ctx); askErr != nil || now.View != editor.View || now.Asked != editor.Asked {
			return cmp.Or(askErr, err)
		}
		after, err = d.enter(ctx, t, way, editor)
	}
	if err == nil && way == byKeys && worthReadingBack(t.Text) {
		after, err = d.readBack(ctx, t, editor)
	}
	keep := d.options.KeepKeyboard
	if t.KeepKeyboard != nil {
		keep = *t.KeepKeyboard
	}
	if err != nil || keep {
		return err
	}
	return d.hideKeyboard(ctx, after)
}

// enter clears and types, and returns the state of the keyboard afterwards.
func (d *Device) enter(ctx context.Context, t Typing, way route, editor dump.Editor) (dump.Editor, error) {
	oneByOne := !t.Bulk && (t.Sequential || t.Delay > 0)
	together := way == byKeys && !oneByOne && d.quickControl() == nil
	if together && t.Clear && t.Text != "" && d.props.API >= apiMetaKeys {
		// The first character replaces the selection. A device that lacks the verb complains but exits with 0, hence the test.
		selectAll := fmt.Sprintf(`{ s=$(%s keycombination %d %d 2>&1); [ -z "$s" ] || { echo "$s"; false; }; }`, d.input(), keyControl, keyA)
		after, err := d.injectAndLook(ctx, append([]string{selectAll}, textCommands(d.input(), t.Text)...))
		if !unknownCommand(err) {
			return after, err
		}
	}
	if t.Clear {
		if err := d.clear(ctx, way, editor); err != nil {
			return editor, err
		}
	}
	if together {
		return d.injectAndLook(ctx, textCommands(d.input(), t.Text))
	}
	pieces := []string{t.Text}
	if oneByOne {
		pieces = strings.Split(t.Text, "")
	}
	for i, piece := range pieces {
		err := d.put(ctx, way, piece, t.Clear && i == 0)
		if i > 0 && errors.Is(err, errPasteRefused) { // earlier characters went in, so to start over would double them
			err = fmt.Errorf("the field did not take character %d of the text", i+1)
		}
		if err != nil {
			return editor, err
		}
		if err := clock.Sleep(ctx, t.Delay); err != nil {
			return editor, err
		}
	}
	return d.editor(ctx)
}

func (d *Device) put(ctx context.Context, way route, text string, emptied bool) error {
	switch way {
	case byClipboard:
		return d.paste(ctx, text, emptied)
	case byBroadcast:
		return d.broadcast(ctx, text)
	}
	if c := d.quickControl(); c != nil {
		return d.send(ctx, c, timedMessage{message: scrcpy.Text(text)})
	}
	return d.inject(ctx, 0, textCommands(d.input(), text)...)
}
