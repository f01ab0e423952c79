package mask

import (
	"image"
	"image/color"
	"slices"

	"droidscene/screen"
)

// inkContrast is the least difference in brightness, of 255, between text and its background.
const inkContrast = 24

func brightnessOf(c color.NRGBA) int { return (2*int(c.R) + 5*int(c.G) + int(c.B)) / 8 }

func brightnessIn(row string, x int) int {
	return brightnessOf(color.NRGBA{R: row[4*x], G: row[4*x+1], B: row[4*x+2]})
}

func brightness(f *screen.Frame, x, y int) int { return brightnessIn(f.Row(y).Pix(), x) }

func distance(a, b int) int { return max(a-b, b-a) }

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// grow adds dx pixels at the left and the right, and dy above and below.
func grow(r image.Rectangle, dx, dy int) image.Rectangle {
	return image.Rect(r.Min.X-dx, r.Min.Y-dy, r.Max.X+dx, r.Max.Y+dy)
}

// snap grows a box to a grid, so that it varies little with the text and not with the caret.
func snap(box image.Rectangle, grid int) image.Rectangle {
	return image.Rectangle{Min: box.Min.Div(grid).Mul(grid), Max: box.Max.Add(image.Pt(grid-1, grid-1)).Div(grid).Mul(grid)}
}

// background is the most common colour within box.
func background(f *screen.Frame, box image.Rectangle) (common color.NRGBA) {
	counts := map[color.NRGBA]int{}
	box = box.Intersect(f.Bounds())
	for y := box.Min.Y; y < box.Max.Y; y += 1 + box.Dy()/32 {
		for x := box.Min.X; x < box.Max.X; x += 1 + box.Dx()/64 {
			c := f.At(x, y)
			if counts[c]++; counts[c] > counts[common] {
				common = c
			}
		}
	}
	return common
}

// A mark is a connected piece of what is drawn, such as a letter or a password's dot.
type mark struct {
	box    image.Rectangle
	pixels int
}

// marksIn lists, from the left, the marks within box that differ from its background by at least contrast.
func marksIn(f *screen.Frame, box image.Rectangle, contrast int) (marks []mark) {
	box = box.Intersect(f.Bounds())
	paper, seen := brightnessOf(background(f, box)), make([]bool, box.Dx()*box.Dy())
	take := func(p image.Point) bool {
		i := (p.Y-box.Min.Y)*box.Dx() + p.X - box.Min.X
		if !p.In(box) || seen[i] || distance(brightness(f, p.X, p.Y), paper) < contrast {
			return false
		}
		seen[i] = true
		return true
	}
	var open []image.Point
	for x := box.Min.X; x < box.Max.X; x++ {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			if !take(image.Pt(x, y)) {
				continue
			}
			var m mark
			for open = append(open, image.Pt(x, y)); len(open) > 0; m.pixels++ {
				p := open[len(open)-1]
				open, m.box = open[:len(open)-1], m.box.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
				for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
					if take(p.Add(step)) {
						open = append(open, p.Add(step))
					}
				}
			}
			marks = append(marks, m)
		}
	}
	return marks
}

// letters lists the marks within box, less a field's outline, its underline and the caret.
func letters(f *screen.Frame, box image.Rectangle) []mark {
	const lineDP, caretDP, tallestDP, underlineDP = 3, 17, 40, 24
	return slices.DeleteFunc(marksIn(f, box, inkContrast), func(m mark) bool {
		w, h := m.box.Dx(), m.box.Dy()
		return h > f.Px(tallestDP) || w <= f.Px(lineDP) && h >= f.Px(caretDP) || h <= f.Px(lineDP) && w >= f.Px(underlineDP)
	})
}

func extent(marks []mark) (box image.Rectangle) {
	for _, m := range marks {
		box = box.Union(m.box)
	}
	return box
}

// passwordDots finds within box the row of dots that stands for a password of some length.
func passwordDots(f *screen.Frame, box image.Rectangle, length int) []mark {
	// The last character shows for a moment, and a long password does not fit its field.
	const enough, largestDP, dotContrast = 24, 16, 72
	dots := slices.DeleteFunc(marksIn(f, box, dotContrast), func(m mark) bool {
		w, h := m.box.Dx(), m.box.Dy()
		return min(w, h) < 2 || w > f.Px(largestDP) || distance(w, h) > 1+w/6 || m.pixels*10 < w*h*6
	})
	var longest []mark
	for i := 0; i < len(dots) && len(dots)-i > len(longest); i++ {
		row := dots[i : i+1 : i+1]
		for _, dot := range dots[i+1:] {
			last := row[len(row)-1].box
			if dot.box.Min.X-last.Max.X > f.Px(largestDP)+4*last.Dx() {
				break
			}
			if distance(dot.box.Min.Y, last.Min.Y) <= 1 && distance(dot.box.Dy(), last.Dy()) <= 1 {
				row = append(row, dot)
			}
		}
		if len(row) > len(longest) {
			longest = row
		}
	}
	if len(longest) < max(2, min(length-1, enough)) {
		return nil
	}
	return longest
}
