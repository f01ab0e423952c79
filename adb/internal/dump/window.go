// Package dump reads what Android's tools print. It does no I/O. Each …Lines
// constant is a pattern for "grep -E" that keeps what its parser needs.
package dump

import (
	"image"
	"regexp"
	"strconv"
	"strings"
)

const (
	// DisplayLines filters "dumpsys window displays".
	DisplayLines = `Display: mDisplayId|cur=|mCurrentFocus|mFocusedApp|mAwake=|InsetsSource.*(statusBars|navigationBars|_BAR|=ime|_IME)`
	// WindowLines filters "dumpsys window windows", which has the bars and the focus up to Android 10.
	WindowLines = `Window #|mFrame=|Surface: shown|mGivenContentInsets|mCurrentFocus|mFocusedApp`
)

// Windows is the state of one display. Rectangles are in the space that input uses.
type Windows struct {
	Size     image.Point // zero if unknown
	Density  int
	Bars     []image.Rectangle // visible status and navigation bars
	Keyboard image.Rectangle
	Activity string
	Focus    string
	Asleep   bool
}

var (
	displayHeading = regexp.MustCompile(`Display: mDisplayId=(\d+)`)
	currentSize    = regexp.MustCompile(`(\d+)dpi(?: \S+=\d+)* cur=(\d+)x(\d+)`)
	focusedApp     = regexp.MustCompile(`mFocusedApp=.*ActivityRecord\{\S+ u\d+ ([^\s/]+/[^\s}]+)`)
	currentFocus   = regexp.MustCompile(`mCurrentFocus=Window\{\S+ u\d+ (.*?)(?: type=\d+ )?\}$`)
	insetsSource   = regexp.MustCompile(`^InsetsSource .*type=(\w+) frame=(\S+).* visible=true`)
	windowHeading  = regexp.MustCompile(`^Window #\d+ Window\{\S+ u\d+ ([^\s}]+)`)
	corners        = regexp.MustCompile(`\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]`)
)

// ParseWindows reads the dumps named at DisplayLines and WindowLines, for one logical display.
func ParseWindows(text string, display int) Windows {
	var w Windows
	var old oldWindow
	ours := true
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if m := displayHeading.FindStringSubmatch(line); m != nil {
			ours = number(m[1]) == display
		} else if m := windowHeading.FindStringSubmatch(line); m != nil {
			old.addTo(&w)
			old, ours = oldWindow{title: m[1]}, display == 0
		} else if ours {
			w.read(line)
			old.read(line)
		}
	}
	old.addTo(&w)
	return w
}

func (w *Windows) read(line string) {
	if m := currentSize.FindStringSubmatch(line); m != nil {
		w.Density, w.Size = number(m[1]), image.Pt(number(m[2]), number(m[3]))
	} else if m := focusedApp.FindStringSubmatch(line); m != nil {
		w.Activity = m[1]
	} else if m := currentFocus.FindStringSubmatch(line); m != nil {
		w.Focus = m[1]
	} else if m := insetsSource.FindStringSubmatch(line); m != nil {
		switch m[1] {
		case "statusBars", "navigationBars", "ITYPE_STATUS_BAR", "ITYPE_NAVIGATION_BAR", "ITYPE_EXTRA_NAVIGATION_BAR":
			w.Bars = append(w.Bars, rectangle(m[2]))
		case "ime", "ITYPE_IME":
			w.Keyboard = rectangle(m[2])
		}
	} else if strings.HasPrefix(line, "mAwake=false") {
		w.Asleep = true
	}
}

// An oldWindow is one entry of "dumpsys window windows".
type oldWindow struct {
	title  string
	frame  image.Rectangle
	inset  int // the keyboard's window is taller than its keys
	hidden bool
	drawn  bool
}

func (o *oldWindow) read(line string) {
	switch {
	case strings.HasPrefix(line, "mFrame="):
		o.frame = rectangle(line)
	case strings.HasPrefix(line, "mGivenContentInsets="):
		if m := corners.FindStringSubmatch(line); m != nil {
			o.inset = number(m[2])
		}
	case strings.HasPrefix(line, "Surface: shown="):
		o.drawn = strings.HasPrefix(line, "Surface: shown=true")
		o.hidden = !o.drawn
	}
}

func (o *oldWindow) addTo(w *Windows) {
	switch {
	case o.hidden || o.frame.Empty():
	case o.title == "StatusBar" || strings.HasPrefix(o.title, "NavigationBar"):
		w.Bars = append(w.Bars, o.frame)
	case o.title == "InputMethod" && o.drawn:
		w.Keyboard = o.frame
		w.Keyboard.Min.Y += o.inset
	}
}

// App is the part of the display outside its bars. Only a thin strip along a
// whole edge counts as one: an open notification shade is content.
func (w Windows) App() image.Rectangle {
	whole := image.Rectangle{Max: w.Size}
	app := whole
	for _, bar := range w.Bars {
		bar = bar.Intersect(whole)
		across := bar.Dx() == w.Size.X && bar.Dy() <= w.Size.Y/6
		upright := bar.Dy() == w.Size.Y && bar.Dx() <= w.Size.X/6
		switch {
		case bar.Empty():
		case across && bar.Min.Y == 0:
			app.Min.Y = max(app.Min.Y, bar.Max.Y)
		case across && bar.Max.Y == w.Size.Y:
			app.Max.Y = min(app.Max.Y, bar.Min.Y)
		case upright && bar.Min.X == 0:
			app.Min.X = max(app.Min.X, bar.Max.X)
		case upright && bar.Max.X == w.Size.X:
			app.Max.X = min(app.Max.X, bar.Min.X)
		case bar.Min.Y == 0 && bar.Dy() <= w.Size.Y/6 && bar.Dx() > w.Size.X*5/6: // it stops short of a bar at the side
			app.Min.Y = max(app.Min.Y, bar.Max.Y)
		}
	}
	return app
}

var (
	sizeLine    = regexp.MustCompile(`size: (\d+)x(\d+)`)
	densityLine = regexp.MustCompile(`density: (\d+)`)
)

// ParseWM reads "wm size; wm density". An override follows the physical value and wins.
func ParseWM(text string) (size image.Point, density int) {
	for _, m := range sizeLine.FindAllStringSubmatch(text, -1) {
		size = image.Pt(number(m[1]), number(m[2]))
	}
	for _, m := range densityLine.FindAllStringSubmatch(text, -1) {
		density = number(m[1])
	}
	return size, density
}

// rectangle reads the first "[left,top][right,bottom]" in text.
func rectangle(text string) image.Rectangle {
	m := corners.FindStringSubmatch(text)
	if m == nil {
		return image.Rectangle{}
	}
	return image.Rectangle{image.Pt(number(m[1]), number(m[2])), image.Pt(number(m[3]), number(m[4]))}
}

// number reads digits that a pattern has matched. Too many give the largest int32.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
