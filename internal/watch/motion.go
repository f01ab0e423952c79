package watch

import (
	"image"
	"iter"
	"slices"
	"time"

	"droidscene/internal/match"
	"droidscene/screen"
)

// Two kinds of motion are told from an app's ordinary changes. An animation,
// such as a spinner or a video, hardly pauses. A ticking part, such as a
// countdown or a carousel, changes again and again with still screens between.
// Either is background motion once it has gone on across an action.
const (
	cellDP       = 12
	ticksToKnow  = 2
	slowestTick  = 10 * time.Second
	newPageShare = 0.4 // of the screen's height
)

// motion knows which parts of the screen move by themselves, cell by cell.
type motion struct {
	still, sustained time.Duration // the least pause; how long an animation takes to count as one
	side             int           // of a cell, in pixels
	size             image.Point   // in cells
	cells            []cell
	backgroundCells  int             // at the last action
	now              time.Time       // of the newest frame
	path             image.Rectangle // all that something travelling, which stays in no cell, has crossed
}

type cell struct {
	first, last time.Time     // the present run of changes
	changes     int           // in that run
	pause       time.Duration // the longest in that run
	paused      time.Duration // how long the cell has now been seen unchanged
	rapid       bool          // the run is as quick as an animation
	animated    bool          // it has also lasted, and is in no longer pause than before
	ticks       int
	ticked      time.Time
	patience    time.Duration // how long after that the next tick may come
	background  bool
}

func (c *cell) ticking() bool      { return c.ticks >= ticksToKnow }
func (c *cell) moving() bool       { return c.animated || c.ticking() }
func (c *cell) animates() bool     { return c.animated }
func (c *cell) inBackground() bool { return c.background && c.moving() }

// fit forgets everything if the screen has turned or changed its size.
func (m *motion) fit(f *screen.Frame) {
	side := max(1, f.Px(cellDP))
	if size := f.Size.Add(image.Pt(side-1, side-1)).Div(side); size != m.size || side != m.side {
		m.side, m.size, m.cells, m.path = side, size, make([]cell, size.X*size.Y), image.Rectangle{}
	}
}

// within yields the index of each cell that the areas touch, some more than once.
func (m *motion) within(areas ...image.Rectangle) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, box := range areas {
			for y := max(0, box.Min.Y/m.side); y*m.side < box.Max.Y && y < m.size.Y; y++ {
				for x := max(0, box.Min.X/m.side); x*m.side < box.Max.X && x < m.size.X; x++ {
					if !yield(y*m.size.X + x) {
						return
					}
				}
			}
		}
	}
}

// mark lists the cells that the changes touch, and those around them: the next
// digit of a countdown or turn of a spinner falls a little elsewhere.
func (m *motion) mark(changes match.Areas) []bool {
	marked := make([]bool, len(m.cells))
	for _, box := range changes {
		margin := image.Pt(m.side, m.side/3)
		for i := range m.within(image.Rectangle{Min: box.Min.Sub(margin), Max: box.Max.Add(margin)}) {
			marked[i] = true
		}
	}
	return marked
}

// observe takes in the changes since the frame before, and reports whether an animation has stopped.
func (m *motion) observe(changes match.Areas, at time.Time) (stopped bool) {
	longestPause := m.sustained * 11 / 20 // less than a countdown's
	onPath := make([]bool, len(m.cells))
	if changes.Overlaps(m.path) {
		onPath = m.mark(match.Areas{m.path})
	}
	m.now = at
	for i, changed := range m.mark(changes) {
		c := &m.cells[i]
		if changed || onPath[i] {
			if c.changes == 0 {
				c.first, c.pause = at, 0
			} else {
				c.pause = max(c.pause, c.paused)
			}
			c.changes, c.last, c.paused = c.changes+1, at, 0
		} else if c.paused = at.Sub(c.last); c.paused > longestPause {
			c.changes = 0
		}
		was := c.animated
		span := c.last.Sub(c.first)
		// Between frames that are far apart, a countdown hardly pauses either. Its rate gives it away.
		c.rapid = c.changes >= 3 && (c.pause == 0 || span/time.Duration(c.changes-1) < m.sustained*3/4)
		c.animated = onPath[i] || c.rapid && span >= m.sustained && c.paused < c.pause*3/2+m.still
		stopped = stopped || was && !c.animated
		if at.Sub(c.ticked) > c.patience {
			c.ticks = 0
		}
		c.background = c.background && (c.ticking() || c.paused <= 2*longestPause)
	}
	if stopped && !m.any((*cell).animates) {
		m.path = image.Rectangle{}
	}
	return stopped
}

// tick takes in the changes from one still screen to the next, with no action between them.
func (m *motion) tick(changes match.Areas) {
	for i, changed := range m.mark(changes) {
		if c := &m.cells[i]; changed {
			if c.patience = slowestTick; c.ticks > 0 {
				c.patience = min(slowestTick, 2*m.now.Sub(c.ticked)+m.sustained)
			}
			c.ticks, c.ticked = c.ticks+1, m.now
		}
	}
}

// newPage forgets what ticked on the page before.
func (m *motion) newPage() {
	for i := range m.cells {
		m.cells[i].ticks = 0
	}
}

// acted makes what is known to move by itself the background of an action. It
// forgets other changes, which must not add up with the action's own.
func (m *motion) acted() {
	for i, c := range m.cells {
		switch {
		case c.animated:
		case c.ticking():
			m.cells[i] = cell{ticks: c.ticks, ticked: c.ticked, patience: c.patience}
		default:
			m.cells[i] = cell{}
		}
		m.cells[i].background = c.moving()
	}
	m.backgroundCells = m.count((*cell).inBackground)
}

// forgetNew forgets the runs of changes that began after the last action.
func (m *motion) forgetNew() {
	for i := range m.cells {
		if c := &m.cells[i]; !c.background {
			c.changes, c.rapid, c.animated = 0, false, false
		}
	}
}

// anyNew reports whether a cell that passes the test has moved only since the
// last action. The ragged edge of background motion does not count. A spinner that turns where a video was does.
func (m *motion) anyNew(test func(*cell) bool) bool {
	remains := 4*m.count(func(c *cell) bool { return c.background && (c.changes > 0 || c.ticking()) }) >= m.backgroundCells
	for i := range m.cells {
		if !test(&m.cells[i]) {
			continue
		}
		at, old := image.Pt(i%m.size.X, i/m.size.X).Mul(m.side), false
		for near := range m.within(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-m.side)) {
			old = old || remains && m.cells[near].background
		}
		if !old {
			return true
		}
	}
	return false
}

func (m *motion) count(test func(*cell) bool) (n int) {
	for i := range m.cells {
		if test(&m.cells[i]) {
			n++
		}
	}
	return n
}

func (m *motion) any(test func(*cell) bool) bool { return m.count(test) > 0 }

// outside returns the changes that are not wholly within cells that pass the test.
func (m *motion) outside(changes match.Areas, test func(*cell) bool) match.Areas {
	return slices.DeleteFunc(slices.Clone(changes), func(box image.Rectangle) bool {
		for i := range m.within(box) {
			if !test(&m.cells[i]) {
				return false
			}
		}
		return true
	})
}

// areas covers the cells that pass the test, and no others.
func (m *motion) areas(test func(*cell) bool) (areas match.Areas) {
	for y := range m.size.Y {
		for x := 0; x < m.size.X; x++ {
			left := x
			for x < m.size.X && test(&m.cells[y*m.size.X+x]) {
				x++
			}
			run := image.Rect(left*m.side, y*m.side, x*m.side, (y+1)*m.side)
			above := slices.IndexFunc(areas, func(r image.Rectangle) bool {
				return r.Max.Y == run.Min.Y && r.Min.X == run.Min.X && r.Max.X == run.Max.X
			})
			if above >= 0 {
				areas[above].Max.Y = run.Max.Y
			} else if !run.Empty() {
				areas = append(areas, run)
			}
		}
	}
	return areas
}

// HeightShare is the part of the app's height that has changes in it.
func HeightShare(changes match.Areas, f *screen.Frame) float64 {
	rows := 0
	for y := f.App.Min.Y; y < f.App.Max.Y; y++ {
		if changes.Overlaps(image.Rect(0, y, f.Size.X, y+1)) {
			rows++
		}
	}
	return float64(rows) / float64(f.App.Dy())
}
