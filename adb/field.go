package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/scrcpy"
)

// clear empties the field that has the focus, wherever its caret is.
func (d *Device) clear(ctx context.Context, way route, editor dump.Editor) error {
	if d.props.API >= apiMetaKeys {
		err := d.inject(ctx, 0, d.input()+" keycombination "+words([]int{keyControl, keyA}))
		if err == nil {
			return d.Press(ctx, []int{keyBackspace}, 1)
		}
		if !unknownCommand(err) {
			return err
		}
	}
	if c, _ := d.awaitControl(ctx); c != nil {
		return d.send(ctx, c, timedMessage{message: append(scrcpy.Chord(keyControl, keyA), scrcpy.Chord(keyBackspace)...)})
	}
	switch {
	case way == byBroadcast:
		return d.tellADBKeyboard(ctx, "ADB_CLEAR_TEXT")
	case editor.CaretKnown:
		return d.clearByCaret(ctx)
	}
	return d.clearByLength(ctx)
}

// clearByCaret walks the caret to the end, joining lines as it goes, and
// deletes as much as lies before it, until it stays at the start.
func (d *Device) clearByCaret(ctx context.Context) error {
	const maxRounds, longestMask = 100, 32
	caret, lines := 0, 12
	for range maxRounds {
		keys := slices.Concat(slices.Repeat([]int{keyBackspace}, caret), slices.Repeat([]int{keyEnd, keyForwardDelete}, lines), []int{keyEnd})
		now, err := d.injectAndLook(ctx, d.keyCommands(keys))
		switch {
		case err != nil:
			return err
		case !now.CaretKnown:
			return d.clearByLength(ctx)
		case now.Caret <= 0, now.Caret == caret && caret <= longestMask: // a mask such as "+1 " cannot be deleted
			return nil
		}
		if caret = min(now.Caret, maxPresses); caret > longestMask {
			lines = min(2*lines, keysPerCall)
		}
	}
	return errors.New("the field does not become empty")
}

// clearByLength is for a device that does not tell where its caret is.
func (d *Device) clearByLength(ctx context.Context) error {
	const unseen = 200
	views, err := d.viewsIfAny(ctx)
	if err != nil {
		return err
	}
	length := unseen
	if field, found := focusedField(views); !found {
		d.options.Notice(fmt.Sprintf("The field's length is unknown, so %d characters were deleted on each side of the caret.", unseen))
	} else if field.Text != "" || !field.Password { // old releases show nothing of a password
		length = utf8.RuneCountInString(field.Text)
	}
	return d.inject(ctx, 0, d.keyCommands(slices.Repeat([]int{keyBackspace, keyForwardDelete}, length))...)
}

func focusedField(views []View) (View, bool) {
	i := slices.IndexFunc(views, func(v View) bool { return v.Focused && v.Editable() })
	if i < 0 {
		return View{}, false
	}
	return views[i], true
}

var (
	// Fields for card and account numbers reformat on each key, and lose keys that come meanwhile.
	longNumber = regexp.MustCompile(`^[A-Z]{0,2}(?:\d[ -]?){12,40}$`)
	notDigits  = regexp.MustCompile(`\D`)
)

const slowKeys = 60 * time.Millisecond

// worthReadingBack picks the text that justifies a view dump, which takes two seconds.
func worthReadingBack(text string) bool { return longNumber.MatchString(text) }

// readBack checks that a long number arrived whole, and types it again slowly if not.
func (d *Device) readBack(ctx context.Context, t Typing, editor dump.Editor) (dump.Editor, error) {
	want := notDigits.ReplaceAllString(t.Text, "")
	got, err := d.digitsInField(ctx, want)
	if err == nil && got != want && t.Clear {
		first := got
		t.Bulk, t.Delay = false, max(2*t.Delay, slowKeys)
		if _, err = d.enter(ctx, t, byKeys, editor); err == nil {
			got, err = d.digitsInField(ctx, want)
		}
		if err == nil && got == want {
			d.options.Notice("The field lost some digits, so they were typed again more slowly.")
		} else if err == nil && got == first && strings.HasPrefix(want, got) {
			d.options.Notice(fmt.Sprintf("The field takes only %d of the %d digits.", len(got), len(want)))
			got = want
		}
	}
	if err != nil {
		return editor, err
	}
	if got != want {
		return editor, fmt.Errorf("the field kept only %d of the %d digits typed; set keyboardTypeDelay to type more slowly", len(got), len(want))
	}
	return d.editor(ctx)
}

// digitsInField returns what is left of want if the focused field shows that
// digits were lost. A field that hides, splits or hands on its digits shows no loss.
func (d *Device) digitsInField(ctx context.Context, want string) (string, error) {
	views, err := d.viewsIfAny(ctx)
	field, _ := focusedField(views)
	got := notDigits.ReplaceAllString(field.Text, "")
	var everywhere strings.Builder
	for _, v := range views {
		everywhere.WriteString(notDigits.ReplaceAllString(v.Text, ""))
	}
	if field.Password || strings.ContainsAny(field.Text, "•*●") || len(got) < len(want)/2 ||
		!subsequence(got, want) || strings.Contains(everywhere.String(), want) {
		return want, err
	}
	return got, err
}

func subsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}
