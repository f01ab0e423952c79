package secret

import (
	"image"
	"slices"
	"strings"

	"droidscene/adb"
	"droidscene/ground"
	"droidscene/screen"
)

// A typedSecret is one whose place on the screen is not known yet.
type typedSecret struct {
	before *screen.Frame
	field  image.Rectangle // on before; empty if the text went to the focus
	values []string
}

// anchorDP is how far from a field the rows lie that tell where it has gone.
const anchorDP = 160

// inField follows the field by the rows around it, since a keyboard can push the page up. It fails on another page.
func (t *typedSecret) inField(f *screen.Frame) ([]image.Rectangle, bool) {
	if t.field.Empty() || f.Size != t.before.Size || f.Activity != t.before.Activity {
		return nil, false
	}
	rowAt := map[screen.Row]int{}
	for y := f.App.Max.Y - 1; y >= f.App.Min.Y; y-- {
		rowAt[f.Row(y)] = y
	}
	votes, voters, shift := map[int]int{}, 0, 0
	near := t.field.Inset(-f.Px(anchorDP)).Intersect(reach(t.before))
	for y := near.Min.Y + 1; y < near.Max.Y; y++ {
		row := t.before.Row(y)
		if row == t.before.Row(y-1) || y >= t.field.Min.Y && y < t.field.Max.Y {
			continue
		}
		voters++
		if row == f.Row(y) {
			votes[0]++
		} else if at, ok := rowAt[row]; ok {
			votes[at-y]++
		}
	}
	for moved, count := range votes {
		if count > votes[shift] {
			shift = moved
		}
	}
	if votes[shift]*2 <= voters {
		return nil, false
	}
	field := t.field.Add(image.Pt(0, shift))
	line := image.Rect(f.App.Min.X, field.Min.Y, f.App.Max.X, field.Max.Y)
	if shift != 0 {
		return []image.Rectangle{line}, true
	}
	// A model's box may hold only the field's hint or label, and the text reach beyond it.
	changes := slices.DeleteFunc(screen.Changes(t.before, f, reach(f)), func(box image.Rectangle) bool { return !box.Overlaps(line) })
	for _, box := range changes {
		if box.Dy() > t.field.Dy()+f.Px(framedDP) {
			return nil, false
		}
		if !box.In(t.field.Inset(-f.Px(outlineDP))) {
			field = field.Union(snap(box, f.Px(gridDP)))
		}
	}
	return []image.Rectangle{field}, len(changes) > 0
}

// inViews returns the views that show the secret, in clear or as the dots of the field that has the focus.
func (t *typedSecret) inViews(views []adb.View, f *screen.Frame) (boxes []image.Rectangle) {
	for _, v := range views {
		holds := slices.ContainsFunc(t.values, func(value string) bool { return strings.Contains(v.Text, strings.TrimSpace(value)) })
		if v.Text != "" && (holds || v.Focused && v.Text != v.Hint && v.Editable()) {
			boxes = append(boxes, toFrame(v.Bounds, f))
		}
	}
	return boxes
}

// anythingNew returns every run of rows that was nowhere on the screen before the typing.
func (t *typedSecret) anythingNew(f *screen.Frame) (boxes []image.Rectangle) {
	old := map[screen.Row]bool{}
	for y := range t.before.Size.Y {
		old[t.before.Row(y)] = true
	}
	area := reach(f)
	for _, box := range screen.Changes(t.before, f, area) {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			if !old[f.Row(y)] {
				boxes = append(boxes, snap(image.Rect(area.Min.X, box.Min.Y, area.Max.X, box.Max.Y), f.Px(gridDP)).Intersect(area))
				break
			}
		}
	}
	return boxes
}

// snap grows a box to a grid, so that it does not vary with the caret.
func snap(box image.Rectangle, grid int) image.Rectangle {
	return image.Rectangle{Min: box.Min.Div(grid).Mul(grid), Max: box.Max.Add(image.Pt(grid-1, grid-1)).Div(grid).Mul(grid)}
}

// toFrame maps a view's bounds to frame pixels.
func toFrame(bounds image.Rectangle, f *screen.Frame) image.Rectangle {
	return image.Rectangle{Min: ground.ToDevice(bounds.Min, f.Input, f.Size), Max: ground.ToDevice(bounds.Max, f.Input, f.Size)}
}

// reach is the app's part of the screen, above the keyboard.
func reach(f *screen.Frame) image.Rectangle {
	area := f.App
	if !f.Keyboard.Empty() && f.Keyboard.Min.Y > area.Min.Y {
		area.Max.Y = min(area.Max.Y, f.Keyboard.Min.Y)
	}
	return area
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
