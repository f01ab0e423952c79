package adb

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clip"
)

// A verdict says how what a field took relates to what was typed. "Them" below
// is the letters and digits typed, in either case.
type verdict int

const (
	keptAll     verdict = iota
	focusLeft           // the app moved on, as after the last digit of a code
	unreadable          // neither the caret nor the text can be read
	formatted           // all of them, with other signs or case
	extended            // all of them in order, and more
	shortened           // some of them, in order
	rewritten           // others
	keptNothing         // none
)

// A reading is what a field made of the text.
type reading struct {
	verdict verdict
	text    string // what it took; empty if that cannot be seen
	length  int    // how far the caret moved; negative if unknown
	hidden  bool   // it is a password field
}

// Fields for card and account numbers reformat on each key, and lose keys that
// come meanwhile. The spaces that they add can put the caret right by chance.
var longNumber = regexp.MustCompile(`^[A-Z]{0,2}(?:\d[ -]?){12,40}$`)

func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

// start is where the text was to go.
func (r *typingRun) start() int {
	if r.Clear {
		return 0
	}
	return max(r.before.Caret, 0)
}

// startKnown is false for a field that may hold text, and has not said where in it the caret is.
func (r *typingRun) startKnown() bool {
	return r.Clear || r.before.CaretKnown && (r.before.Caret >= 0 || r.Append)
}

// readBack finds what became of the text. The caret came with the typing; the field is read, which takes two seconds, only if that is out of place.
func (r *typingRun) readBack(ctx context.Context, way route) (reading, error) {
	if r.Text == "" || r.before.FieldKnown && !r.before.Field {
		return reading{}, nil
	}
	left := func(e dump.Editor) bool {
		// Another keyboard gets another connection to the same field.
		return e.FieldKnown && !e.Field || e.View != r.before.View || way != byBroadcast && r.before.Connection != "" && e.OtherField(r.before)
	}
	inPlace := func(e dump.Editor) bool {
		moved := e.Caret - r.start()
		return e.CaretKnown && (moved == len(units(r.Text)) || r.pressesEnter(way) && moved == len(units(strings.TrimRight(r.Text, "\n"))))
	}
	if _, err := r.d.confirm(ctx, &r.now, func(e dump.Editor) bool { return inPlace(e) || left(e) }); err != nil {
		return reading{}, err
	}
	got := reading{length: -1}
	if r.now.CaretKnown && r.now.Caret >= 0 {
		got.length = max(r.now.Caret-r.start(), 0)
	}
	switch {
	case left(r.now) && !inPlace(r.now) && !r.pressesEnter(way):
		return reading{verdict: focusLeft}, nil
	case left(r.now), inPlace(r.now) && (way != byKeys || !longNumber.MatchString(r.Text)):
		return got, nil
	case r.now.Password && got.length >= 0: // its dots say no more than its caret
		return r.judge(got, nil), nil
	}
	views, err := r.d.viewsIfAny(ctx)
	if err == nil {
		r.now, err = r.d.editor(ctx)
	}
	if left(r.now) {
		return reading{verdict: focusLeft}, err
	}
	return r.judge(got, views), err
}

// judge completes a reading from the views, which may be none.
func (r *typingRun) judge(got reading, views []View) reading {
	field, found := focusedField(views)
	got.hidden = r.now.Password || field.Password || strings.ContainsAny(field.Text, "•●") && !strings.ContainsAny(r.Text, "•●")
	if !found || got.hidden {
		if !r.startKnown() {
			got.length = -1
		} else if got.length < 0 && got.hidden && r.Clear && field.Text != field.Hint {
			got.length = len(units(field.Text))
		}
		got.verdict = compareLengths(got.length, len(units(r.Text)))
		return got
	}
	held := field.Text
	if held == field.Hint {
		held = ""
	}
	// The rest of the field may be a secret that an earlier step typed, so only the new part is kept.
	if all := units(held); r.Clear {
		got.text = held
	} else if got.length >= 0 && r.start()+got.length <= len(all) {
		got.text = string(utf16.Decode(all[r.start():][:got.length]))
	}
	got.verdict = compareTexts(got.text, r.Text)
	unmoved, holdsAll := r.now.CaretKnown && got.length <= 0, strings.Contains(essence(held), essence(r.Text))
	switch {
	case got.verdict <= formatted:
	case !r.startKnown() && got.length != 0 && strings.Contains(held, r.Text):
		got.verdict = keptAll
	case !holdsAll && len(essence(r.Text)) >= 4 && r.handedOn(views):
		got.verdict = focusLeft
	case got.verdict == rewritten && unmoved: // that is its hint, or the old text
		got.verdict, got.text = keptNothing, ""
	case !r.startKnown() && holdsAll && got.length != 0, !r.Clear && got.verdict == extended:
		got.verdict = formatted
	case !r.Clear && got.verdict == keptNothing && !unmoved:
		got.verdict, got.length = rewritten, -1
	}
	if !r.startKnown() && got.verdict != shortened { // which part is new cannot be told
		got.text, got.length = "", -1
	}
	return got
}

// handedOn reports whether the text is spread over several fields, as a card number may be.
func (r *typingRun) handedOn(views []View) bool {
	var all strings.Builder
	for _, v := range views {
		if v.Editable() {
			if essence(v.Text) == essence(r.Text) { // another field of the form, such as "repeat your email"
				return false
			}
			all.WriteString(v.Text)
		}
	}
	return strings.Contains(essence(all.String()), essence(r.Text))
}

func compareLengths(got, want int) verdict {
	switch {
	case got < 0:
		return unreadable
	case got == 0:
		return keptNothing
	case got < want:
		return shortened
	case got > want:
		return formatted
	}
	return keptAll
}

func compareTexts(got, want string) verdict {
	switch g, w := essence(got), essence(want); {
	case got == want:
		return keptAll
	case got == "":
		return keptNothing
	case g == w && !subsequence(got, want): // a mere loss of spaces or signs may be one of keys
		return formatted
	case subsequence(g, w):
		return shortened
	case subsequence(w, g):
		return extended
	}
	return rewritten
}

// essence is the letters and digits of a text, in lower case.
func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func subsequence(part, whole string) bool {
	for _, r := range whole {
		part, _ = strings.CutPrefix(part, string(r))
	}
	return part == ""
}

// describe says what the field took, in words that give no secret away.
func (r *typingRun) describe(got reading) string {
	const longest = 200
	switch {
	case got.verdict == keptNothing:
		return "kept none of the text"
	case r.Secret && got.verdict == shortened:
		return "kept only part of the text"
	case r.Secret, got.text == "" && got.length < 0:
		return "changed the text"
	case got.text == "":
		return fmt.Sprintf("took %d characters for the %d typed", got.length, len(units(r.Text)))
	case r.Clear:
		return fmt.Sprintf("holds %q", clip.Bytes(got.text, longest))
	}
	return fmt.Sprintf("took the text as %q", clip.Bytes(got.text, longest))
}

// report notes a result that is the app's own doing. Testers provoke those on purpose.
func (r *typingRun) report(got reading) {
	switch got.verdict {
	case keptAll:
	case focusLeft:
		r.Note("The focus moved on during typing, so the text was not checked.")
	case unreadable:
		r.Note("The field cannot be read, so the text was not checked.")
	default:
		r.Note("The field " + r.describe(got) + ".")
	}
}
