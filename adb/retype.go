package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"droidscene/adb/internal/dump"
)

const (
	slowKeys = 60 * time.Millisecond
	// Longer text is typed again at the usual speed.
	mostSlowKeys = 64
)

// composingKeyboard matches keyboard apps that hold letters back, which looks like a field that filters them.
var composingKeyboard = regexp.MustCompile(`(?i)pinyin|sogou|baidu|iflytek|wetype`)

// correct deals with keys that did not arrive as they were sent. A second try
// tells whose doing that is: a field treats text alike however it comes, whereas
// a keyboard app, such as a Pinyin one, sees only keys, and a busy field loses only quick ones.
func (r *typingRun) correct(ctx context.Context, first reading) error {
	hasLetters := strings.ContainsFunc(r.Text, unicode.IsLetter)
	// Keyboards pass keys straight to such a field, and its app may well have taken a PIN and cleared it.
	takesDigits := r.before.Numeric || r.now.Numeric || first.hidden && !hasLetters
	composable := hasLetters && !takesDigits && !first.hidden
	switch {
	case r.pressesEnter(byKeys) && first.verdict == rewritten && composable:
		return r.keyboardFailure(first)
	case first.verdict <= formatted, r.pressesEnter(byKeys), first.verdict == keptNothing && (takesDigits || essence(r.Text) == ""):
		r.report(first)
		return nil
	}
	r.last = &first
	if composable || first.verdict == keptNothing {
		if done, err := r.bypassKeyboard(ctx, first); done || err != nil {
			return err
		}
		if first.verdict >= rewritten || composingKeyboard.MatchString(r.now.Service) {
			return r.keyboardFailure(first)
		}
	}
	if r.Bulk = false; len(r.Text) <= mostSlowKeys {
		r.Delay = max(2*r.Delay, slowKeys)
	}
	second, err := r.retry(ctx, byKeys)
	switch {
	case err != nil:
		return err
	case second == first:
	case second.verdict <= formatted:
		r.Note("The text did not arrive whole, so it was typed again more slowly.")
	default:
		return fmt.Errorf("the field loses keys: at the second try it %s; set keyboardTypeDelay to type more slowly", r.describe(second))
	}
	r.report(second)
	return nil
}

// bypassKeyboard types again by the routes that the keyboard app has no part in. done is false if none works.
func (r *typingRun) bypassKeyboard(ctx context.Context, first reading) (done bool, err error) {
	way, _, err := r.d.unicodeRoute(ctx)
	if err != nil || way == byKeys {
		return false, err
	}
	r.Bulk, r.Delay = true, 0
	second, err := r.retry(ctx, way)
	if pasteFailed(err) {
		refused := errors.Is(err, errPasteRefused)
		if way, err = r.d.routeWithoutClipboard(ctx); way == byBroadcast {
			second, err = r.retry(ctx, way)
		} else if second = first; !refused || first.verdict != keptNothing {
			return false, err
		}
	}
	switch {
	case err != nil:
		return false, err
	case second == first:
	case second.verdict == shortened && first.text != "" && essence(second.text) == essence(first.text):
		return false, nil // the field filters, and what it makes of keys is what a user would get
	case second.verdict > shortened, second.verdict == extended:
		return false, fmt.Errorf("the keys did not arrive as typed, and after a second try through %s the field %s", way, r.describe(second))
	default:
		r.Note(fmt.Sprintf("The keys did not arrive as typed, so the text was sent through %s.", way))
	}
	r.report(second)
	return true, nil
}

// retry takes back what the last try put in, and tries again.
func (r *typingRun) retry(ctx context.Context, way route) (reading, error) {
	stuck := fmt.Errorf("the field %s, and that cannot be taken back to try again", r.describe(*r.last))
	if !r.Clear && r.last.length < 0 && r.last.verdict != keptNothing {
		return reading{}, stuck
	}
	if extra := r.now.Caret - r.start(); !r.Clear && extra > 0 {
		var err error
		if r.now, err = r.d.injectAndLook(ctx, r.d.keyCommands(slices.Repeat([]int{keyBackspace}, extra))); err != nil {
			return reading{}, err
		}
		back, err := r.d.confirm(ctx, &r.now, func(e dump.Editor) bool { return e.Caret == r.start() })
		if err == nil && !back {
			err = stuck
		}
		if err != nil {
			return reading{}, err
		}
	}
	return r.try(ctx, way)
}

func (r *typingRun) keyboardFailure(got reading) error {
	return fmt.Errorf(`the keys did not arrive as typed: the field %s. The keyboard app may be taking them, as a Pinyin one does; `+
		`switch it to English, or give droidscene a way past it with "droidscene doctor --fix" or ADBKeyBoard`, r.describe(got))
}
