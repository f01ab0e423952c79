package selector

import (
	"image"

	"droidscene/adb"
)

// A Hierarchy is the views of one screen.
type Hierarchy struct {
	views   []adb.View
	parents []int // -1 for a root
	covered func(image.Point) bool
}

// NewHierarchy takes views as adb.Device.Views lists them. covered says whether something, such as the keyboard, hides a point.
func NewHierarchy(views []adb.View, covered func(image.Point) bool) *Hierarchy {
	h := &Hierarchy{views: views, parents: make([]int, len(views)), covered: covered}
	for i, v := range views {
		parent := i - 1
		for parent >= 0 && views[parent].Depth >= v.Depth {
			parent = h.parents[parent]
		}
		h.parents[i] = parent
	}
	return h
}

func (h *Hierarchy) shows(view int) bool {
	bounds := h.views[view].Bounds
	return !bounds.Empty() && !h.covered(middle(bounds))
}

// enclosing returns the view or its nearest ancestor that passes the test, or -1.
func (h *Hierarchy) enclosing(view int, test func(adb.View) bool) int {
	for view >= 0 && !test(h.views[view]) {
		view = h.parents[view]
	}
	return view
}

// control returns what a tap on the view would go to, or the view itself. A label often has no state of its own.
func (h *Hierarchy) control(view int) int {
	if found := h.enclosing(view, func(v adb.View) bool { return v.Clickable || v.Scrollable }); found >= 0 && !h.views[found].Scrollable {
		return found
	}
	return view
}

func isCheckable(v adb.View) bool { return v.Checkable || v.Checked }

// checkable returns the switch or box that a view is, is within or labels, or -1.
func (h *Hierarchy) checkable(view int) int {
	if found := h.enclosing(view, isCheckable); found >= 0 {
		return found
	}
	row, only := h.control(view), -1
	for i := row + 1; i < len(h.views) && h.views[i].Depth > h.views[row].Depth; i++ {
		if isCheckable(h.views[i]) && only >= 0 {
			return -1
		} else if isCheckable(h.views[i]) {
			only = i
		}
	}
	return only
}

// states say whether a view is in a state, and whether it can be: a plain label is neither checked nor unchecked.
var states = map[string]func(h *Hierarchy, view int) (is, known bool){
	"enabled": func(h *Hierarchy, view int) (bool, bool) {
		return h.views[view].Enabled && h.views[h.control(view)].Enabled, true
	},
	"focused": func(h *Hierarchy, view int) (bool, bool) {
		return h.views[view].Focused || h.views[h.control(view)].Focused, true
	},
	"selected": func(h *Hierarchy, view int) (bool, bool) {
		// Compose's selected tab is not clickable, and holds its label.
		return h.views[view].Selected || h.views[h.control(view)].Selected || h.parents[view] >= 0 && h.views[h.parents[view]].Selected, true
	},
	"checked": func(h *Hierarchy, view int) (bool, bool) {
		found := h.checkable(view)
		return found >= 0 && h.views[found].Checked, found >= 0
	},
}
