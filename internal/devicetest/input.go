package devicetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"droidscene/adb"
	"droidscene/internal/match"
	"droidscene/screen"
)

const (
	scrollDP    = 150
	asciiText   = `Ada's "50%s" $x & (y)`
	addedText   = " too"
	unicodeText = "Grüße 你好"
)

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// outline lists views without their texts, which may name the owner or a network.
func outline(views []adb.View) string {
	var text strings.Builder
	for _, v := range views {
		fmt.Fprintf(&text, "%s%s %s %v text:%d clickable:%t scrollable:%t focused:%t\n",
			strings.Repeat(" ", v.Depth), v.Class, v.ID, v.Bounds, len(v.Text), v.Clickable, v.Scrollable, v.Focused)
	}
	return text.String()
}

func (t tester) hierarchy(ctx context.Context, check *Check) error {
	views, err := t.dev.Views(ctx)
	check.Output, check.Result = outline(views), fmt.Sprint(len(views), " views")
	if err == nil && !slices.ContainsFunc(views, func(v adb.View) bool { return v.Text != "" && !v.Bounds.Empty() }) {
		return errors.New("no view has both a text and a place")
	}
	return err
}

// scroll measures a drag by the view hierarchy, and so does not rest on comparing pixels.
func (t tester) scroll(ctx context.Context, check *Check) error {
	frame, err := t.still(ctx)
	if err != nil {
		return err
	}
	pxPerDP := float64(frame.Px(1000)) / 1000 * float64(frame.Input.X) / float64(frame.Size.X)
	from := image.Pt(frame.Input.X/2, frame.Input.Y*3/4)
	if frame.Input.X > frame.Input.Y { // a tablet has its list on the left
		from.X = frame.Input.X / 6
	}
	views, err := t.dev.Views(ctx)
	drag := func() (movedDP float64) {
		before := views
		if err == nil {
			err = t.dev.Drag(ctx, from, from.Sub(image.Pt(0, int(scrollDP*pxPerDP))))
		}
		if err == nil {
			views, err = t.dev.Views(ctx)
		}
		return float64(shift(before, views)) / pxPerDP
	}
	moved := drag()
	check.Result = fmt.Sprintf("asked for %d dp, moved %.0f dp", scrollDP, moved)
	switch {
	case err != nil || math.Abs(moved-scrollDP) <= scrollDP*0.04:
		return err
	case moved == 0 && slices.ContainsFunc(views, func(v adb.View) bool { return v.Scrollable }):
		return errors.New("the list did not move")
	case moved < scrollDP && drag() == 0 && err == nil:
		return Skipped("the list ends too soon to measure")
	}
	return cmp.Or(err, errors.New("that is off by more than 4%"))
}

// shift is how far up the texts that moved at all have gone, as a median.
func shift(before, after []adb.View) int {
	places := func(views []adb.View) map[string][]image.Rectangle {
		all := map[string][]image.Rectangle{}
		for _, v := range views {
			all[v.Text] = append(all[v.Text], v.Bounds)
		}
		delete(all, "")
		return all
	}
	var shifts []int
	now := places(after)
	for text, was := range places(before) {
		// A view that an edge cuts off has another size.
		if is := now[text]; len(was) == 1 && len(is) == 1 && was[0] != is[0] && was[0].Size() == is[0].Size() {
			shifts = append(shifts, was[0].Min.Y-is[0].Min.Y)
		}
	}
	if slices.Sort(shifts); len(shifts) == 0 {
		return 0
	}
	return shifts[len(shifts)/2]
}

// tap opens the search page, which changes no setting and has a field to type in.
func (t tester) tap(ctx context.Context, check *Check) error {
	if err := t.launch(ctx, check); err != nil {
		return err
	}
	before, err := t.still(ctx)
	if err != nil {
		return err
	}
	views, err := t.dev.Views(ctx)
	if err != nil {
		return err
	}
	// Ids are the same in every language. Samsung's button has only a description.
	i := slices.IndexFunc(views, func(v adb.View) bool {
		return v.Clickable && !v.Bounds.Empty() && strings.Contains(strings.ToLower(v.ID+v.Description), "search")
	})
	if check.Result = ""; i < 0 {
		return Skipped("Settings has no search button that can be recognized, so typing is not tried either")
	}
	check.Result = fmt.Sprintf("%s at %v", views[i].ID, centre(views[i].Bounds))
	if err := t.dev.Tap(ctx, centre(views[i].Bounds)); err != nil {
		return err
	}
	_, err = t.await(ctx, "the search page to open", func(f *screen.Frame) bool { return !match.Same(before, f) })
	return err
}

func (t tester) searchField(ctx context.Context) (adb.View, error) {
	views, err := t.dev.Views(ctx)
	if i := slices.IndexFunc(views, adb.View.Editable); i >= 0 {
		return views[i], nil
	}
	return adb.View{}, cmp.Or(err, errors.New("the page has no text field"))
}

// typeInto types in the search field, and reads it back from the view hierarchy.
func (t tester) typeInto(ctx context.Context, check *Check, typing adb.Typing, want string) error {
	field, err := t.searchField(ctx)
	if err != nil {
		return err
	}
	typing.At, typing.Note = new(centre(field.Bounds)), func(note string) { check.Result += note + " " }
	if err := t.dev.Type(ctx, typing); err != nil {
		return err
	}
	if field, err = t.searchField(ctx); err != nil {
		return fmt.Errorf("after typing and hiding the keyboard: %w", err)
	}
	if field.Text != want {
		return fmt.Errorf("the field holds %q, not %q", field.Text, want)
	}
	return nil
}

func (t tester) typeASCII(ctx context.Context, check *Check) error {
	return t.typeInto(ctx, check, adb.Typing{Text: asciiText, Clear: true, KeepKeyboard: new(true)}, asciiText)
}

func (t tester) appendText(ctx context.Context, check *Check) error {
	if err := t.typeInto(ctx, check, adb.Typing{Text: addedText, Append: true}, asciiText+addedText); err != nil {
		return err
	}
	_, err := t.await(ctx, "the keyboard to hide", func(f *screen.Frame) bool { return f.Keyboard.Empty() })
	return err
}

func (t tester) typeUnicode(ctx context.Context, check *Check) error {
	method, err := t.dev.UnicodeMethod(ctx)
	if err != nil || method == "" {
		return cmp.Or[error](err, Skipped(`it needs scrcpy-server; add --fix to fetch that`))
	}
	check.Result = "through " + method + " "
	return t.typeInto(ctx, check, adb.Typing{Text: unicodeText, Clear: true}, unicodeText)
}
