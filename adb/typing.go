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
	At     *image.Point // the field to tap first; nil types at the focus
	Text   string
	Clear  bool // empty the field first
	Append bool // move the caret to the end first

	KeepKeyboard *bool         // nil follows Options.KeepKeyboard
	Delay        time.Duration // the pause after each character
	Sequential   bool          // send the characters one by one
	Bulk         bool          // send the text in one piece, if scrcpy-server or ADBKeyBoard is at hand
	Secret       bool          // keep every part of the text out of errors

	// Focused, if set, reports whether the field shows a caret. It is asked
	// again and again while the device gives no sign of its own.
	Focused func(context.Context) (bool, error)
	// InPassword, if set, is called before the text goes in if Android says that the field hides its text.
	InPassword func()
	// Note is told, in a sentence, when the field does not hold exactly the text
	// or took it only at a second try. The default is Options.Notice.
	Note func(string)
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

// Type taps a field, waits for a sign that it has the focus, types t.Text, and
// checks that the text arrived. If the device cannot type that text, it touches nothing.
func (d *Device) Type(ctx context.Context, t Typing) error {
	if !t.Bulk {
		t.Delay = cmp.Or(t.Delay, d.options.TypeDelay)
	}
	if t.Note == nil {
		t.Note = d.options.Notice
	}
	t.Text = strings.ReplaceAll(t.Text, "\r\n", "\n")
	way, err := d.routeFor(ctx, t)
	if err != nil {
		return err
	}
	editor, err := d.focus(ctx, t)
	if err == nil && t.Append && !t.Clear {
		editor, err = d.moveToEnd(ctx, editor)
	}
	if err != nil {
		return err
	}
	if editor.Password && t.InPassword != nil {
		t.InPassword()
	}
	run := &typingRun{d: d, Typing: t, before: editor}
	err = run.fill(ctx, way)
	if finishErr := run.finish(ctx, err == nil); err == nil {
		err = finishErr
	}
	if t.Secret {
		return withheld(err)
	}
	return err
}

// A typingRun is one call of Type, from the moment that the field has the focus.
type typingRun struct {
	Typing
	d               *Device
	before, now     dump.Editor // before any text was sent, and as last seen
	last            *reading    // of the try before this one
	pasted          bool
	restoreKeyboard string // the cleanup that undoes a switch to ADBKeyBoard
}

// fill puts the text in the field, at a second try if need be.
func (r *typingRun) fill(ctx context.Context, way route) error {
	got, err := r.try(ctx, way)
	if pasteFailed(err) {
		other, askErr := r.d.routeWithoutClipboard(ctx)
		if askErr != nil || other == byKeys && !hasKeys(r.Text) {
			return cmp.Or(askErr, err)
		}
		way = other
		got, err = r.try(ctx, way)
	}
	switch {
	case err != nil:
		return err
	case way == byKeys:
		return r.correct(ctx, got)
	case got.verdict == keptNothing:
		return errors.New("the field took none of the text")
	}
	r.report(got)
	return nil
}

// try sends the text by one route, and reads what became of it.
func (r *typingRun) try(ctx context.Context, way route) (got reading, err error) {
	r.pasted = r.pasted || way == byClipboard
	if way == byBroadcast {
		if r.restoreKeyboard, err = r.d.switchToADBKeyboard(ctx); err != nil {
			return got, err
		}
	}
	err = r.enter(ctx, way)
	// Replacing a field's text twice is the same as once, unless an Enter has sent it.
	repeatable := r.Clear && !r.pressesEnter(way)
	for redone := 0; maybeDelivered(err) && repeatable && redone < redoLimit; redone++ {
		if now, askErr := r.d.editor(ctx); askErr != nil || now.View != r.before.View || now.Asked != r.before.Asked {
			return got, cmp.Or(askErr, err)
		}
		err = r.enter(ctx, way)
	}
	if err != nil {
		return got, err
	}
	return r.readBack(ctx, way)
}

func (r *typingRun) pressesEnter(way route) bool {
	return way == byKeys && strings.Contains(r.Text, "\n")
}

// finish removes the traces of pasting, puts the user's keyboard back and, after a success, hides it.
func (r *typingRun) finish(ctx context.Context, succeeded bool) (err error) {
	hide := succeeded && !r.d.options.KeepKeyboard
	if r.KeepKeyboard != nil {
		hide = succeeded && !*r.KeepKeyboard
	}
	if r.pasted {
		err = r.d.closeClipPreview(ctx)
	}
	if r.restoreKeyboard != "" {
		err = cmp.Or(err, r.d.runCleanup(ctx, r.restoreKeyboard))
	}
	switch {
	case err != nil || !hide:
		return err
	case r.restoreKeyboard != "":
		r.now, _, err = r.d.awaitEditor(ctx, r.d.options.FocusTimeout, func(e dump.Editor) bool { return e.Service != adbKeyboard && (e.Visible || !e.Asked) })
	case r.pasted:
		r.now, err = r.d.editor(ctx)
	}
	if err != nil {
		return err
	}
	return r.d.hideKeyboard(ctx, r.now)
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

// enter clears and types, and notes the state of the keyboard afterwards.
func (r *typingRun) enter(ctx context.Context, way route) (err error) {
	d, oneByOne := r.d, !r.Bulk && (r.Sequential || r.Delay > 0)
	together := way == byKeys && !oneByOne && d.quickControl() == nil
	if together && r.Clear && r.Text != "" && r.last == nil && d.props.API >= apiMetaKeys {
		// The first character replaces the selection.
		r.now, err = d.injectAndLook(ctx, append([]string{d.withControl(keyA)}, textCommands(d.input(), r.Text)...))
		if !unknownCommand(err) {
			return err
		}
	}
	if r.Clear {
		if err := d.clear(ctx, way, r.before); err != nil {
			return err
		}
	}
	if together {
		r.now, err = d.injectAndLook(ctx, textCommands(d.input(), r.Text))
		return err
	}
	pieces := []string{r.Text}
	if oneByOne {
		pieces = strings.Split(r.Text, "")
	}
	for i, piece := range pieces {
		err := d.put(ctx, way, piece)
		if i > 0 && pasteFailed(err) { // earlier characters went in, so to start over would double them
			err = fmt.Errorf("the field did not take character %d of the text", i+1)
		}
		if err != nil {
			return err
		}
		if err := clock.Sleep(ctx, r.Delay); err != nil {
			return err
		}
	}
	r.now, err = d.editor(ctx)
	return err
}

func (d *Device) put(ctx context.Context, way route, text string) error {
	switch way {
	case byClipboard:
		return d.paste(ctx, text)
	case byBroadcast:
		return d.broadcast(ctx, text)
	}
	if c := d.quickControl(); c != nil {
		return d.send(ctx, c, timedMessage{message: scrcpy.Text(text)})
	}
	return d.inject(ctx, 0, textCommands(d.input(), text)...)
}
