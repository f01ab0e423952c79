package sim

import (
	"image"
	"math"
	"time"
)

// Android's thresholds.
const (
	touchSlop     = 8.0 // dp
	flingSpeed    = 50.0
	pullDistance  = 80.0
	longPress     = 400 * time.Millisecond
	doubleTapGap  = 300 * time.Millisecond
	velocityPause = 40 * time.Millisecond // a finger that rests this long has no speed
	velocitySpan  = 100 * time.Millisecond
)

// A sample is where a finger was, in dp.
type sample struct {
	x, y float64
	at   time.Time
}

func (s sample) distance(to sample) float64 { return math.Hypot(to.x-s.x, to.y-s.y) }

type finger struct {
	path     []sample
	on       control // what it landed on
	moved    bool
	carrying bool    // it rested on the pin before moving
	scrolls  control // what it may drag
	dragging bool    // that has taken the gesture
	beyond   float64 // how far it has pulled past an end
	inert    bool    // it only stopped a fling, or is part of a pinch
}

func (f *finger) last() sample { return f.path[len(f.path)-1] }

// touches is the state of the touch screen.
type touches struct {
	fingers map[int64]*finger
	lastTap sample
	// ahead is the time that instant gestures have claimed without taking it.
	ahead time.Duration
}

func (p *Phone) sampleAt(x, y float64) sample {
	return sample{x / p.scale(), y / p.scale(), time.Now().Add(p.touches.ahead)}
}

func (p *Phone) pixel(s sample) image.Point {
	return image.Pt(int(math.Round(s.x*p.scale())), int(math.Round(s.y*p.scale())))
}

func takesTaps(k control) bool { return k.tap != nil }

func (p *Phone) down(id int64, s sample) {
	f := &finger{path: []sample{s}, on: p.layout().under(s.x, s.y, takesTaps)}
	if scroll := &p.page().scroll; scroll.gliding() {
		scroll.glide(scroll.at(), 0)
		f.inert = true
	}
	if p.touches.fingers == nil {
		p.touches.fingers = map[int64]*finger{}
	}
	p.touches.fingers[id] = f
}

func (p *Phone) move(id int64, s sample) {
	f := p.touches.fingers[id]
	if f == nil {
		return
	}
	start, before := f.path[0], f.last()
	f.path = append(f.path, s)
	if len(p.touches.fingers) > 1 {
		return
	}
	if !f.moved {
		if f.moved = start.distance(s) > touchSlop; !f.moved {
			return
		}
		f.carrying = f.on.name == "pin" && s.at.Sub(start.at) >= longPress
		across := math.Abs(s.x-start.x) > math.Abs(s.y-start.y)
		f.scrolls = p.layout().under(start.x, start.y, func(k control) bool { return k.scroller != nil && k.across == across })
	}
	if f.scrolls.scroller == nil || f.carrying {
		return
	}
	delta := f.along(before, s)
	if !f.dragging {
		slop, travelled := either(f.scrolls.pager, 2*touchSlop, touchSlop), f.along(start, s)
		// A list that takes the gesture from a child spends the whole move on that. Otherwise it loses only the slop.
		if f.dragging = math.Abs(travelled) > slop; !f.dragging || f.on.tap != nil {
			return
		}
		delta = travelled - math.Copysign(slop, travelled)
	}
	if !f.scrolls.across { // as a ListView, it moves by less than its height at a time
		delta = min(max(delta, 1-f.scrolls.box.H), f.scrolls.box.H-1)
	}
	f.beyond += f.scrolls.scroller.glide(f.scrolls.scroller.at()-delta, 0)
}

// along is the distance between two samples on the axis that the finger scrolls.
func (f *finger) along(from, to sample) float64 {
	if f.scrolls.across {
		return to.x - from.x
	}
	return to.y - from.y
}

// speed is how fast the finger was going, in dp a second, when it lifted.
func (f *finger) speed(lifted time.Time) float64 {
	last, first := f.last(), f.last()
	for i := len(f.path) - 2; i >= 0 && last.at.Sub(f.path[i].at) <= velocitySpan && first.at.Sub(f.path[i].at) <= velocityPause; i-- {
		first = f.path[i]
	}
	if lifted.Sub(last.at) > velocityPause || !last.at.After(first.at) {
		return 0
	}
	return min(max(f.along(first, last)/last.at.Sub(first.at).Seconds(), -8000), 8000)
}

func (p *Phone) up(id int64, s sample) {
	f := p.touches.fingers[id]
	if f == nil {
		return
	}
	if s.distance(f.last()) > 0 {
		p.move(id, s)
	}
	delete(p.touches.fingers, id)
	start := f.path[0]
	stroke := Stroke{From: p.pixel(start), To: p.pixel(s), Duration: s.at.Sub(start.at)}
	for _, other := range p.touches.fingers {
		if before, after := start.distance(other.path[0]), s.distance(other.last()); after > before+touchSlop {
			p.gesture("pinch out", "")
		} else if after < before-touchSlop {
			p.gesture("pinch in", "")
		}
		other.inert, other.moved, f.inert, f.moved = true, false, true, false
	}
	switch {
	case f.moved:
		stroke.Flung = p.release(f, s)
	case !f.inert:
		p.tap(f.on, s, stroke.Duration >= longPress)
	}
	p.facts.Strokes = append(p.facts.Strokes, stroke)
}

// release ends a drag, and reports whether it was a fling.
func (p *Phone) release(f *finger, s sample) bool {
	if p.screen() == Lock && f.path[0].y-s.y > pullDistance {
		p.dismissLock()
	}
	if f.carrying {
		if target := p.layout().under(s.x, s.y, takesTaps).name; target != "" {
			p.app.dropped = target == "drop zone"
			p.gesture("drag", "pin to "+target)
		}
		return false
	}
	if !f.scrolls.across && f.beyond < -pullDistance {
		p.gesture("pull down", "")
	} else if !f.scrolls.across && f.beyond > pullDistance {
		p.gesture("pull up", "")
	}
	scroll, speed := f.scrolls.scroller, f.speed(s.at)
	if f.scrolls.pager {
		page := scroll.at() / cardPitch
		if math.Abs(speed) >= flingSpeed {
			page -= math.Copysign(0.5, speed)
		}
		scroll.glide(math.Round(page)*cardPitch, p.options.Costs.Animation)
		return false
	}
	if scroll == nil || math.Abs(speed) < flingSpeed {
		return false
	}
	// Android's fling covers about 200 dp at 1000 dp/s.
	distance := math.Copysign(200*math.Pow(math.Abs(speed)/1000, 1.74), speed)
	scroll.glide(scroll.at()-math.Round(distance), 2*p.options.Costs.Animation)
	return true
}

func (p *Phone) gesture(kind, on string) {
	if p.app.gesture = kind; p.page().screen != Map {
		p.app.gesture = ""
	}
	if on != "" {
		kind += " " + on
	}
	p.facts.Gestures = append(p.facts.Gestures, kind)
}

func (p *Phone) tap(on control, s sample, long bool) {
	if on.tap == nil {
		p.facts.Missed = append(p.facts.Missed, p.pixel(s))
		return
	}
	previous := p.touches.lastTap
	p.touches.lastTap = s
	// Like an Android button, an element with no use for a long press takes it as a tap.
	if onMap := on.name == "map" || on.name == "pin"; long {
		if p.gesture("long press", on.name); onMap {
			return
		}
	} else if onMap && s.at.Sub(previous.at) < doubleTapGap && s.distance(previous) < 100 {
		p.gesture("double tap", on.name)
		p.touches.lastTap = sample{}
	}
	p.facts.Taps = append(p.facts.Taps, on.name)
	if on.box.H <= 60 && p.app.fields[on.name] == nil {
		p.ripple = ripple{on.box, time.Now()}
	}
	p.after(p.options.Costs.Reaction+p.quirks.Slow, func() {
		switch on.name {
		case p.quirks.Dead:
		case p.quirks.CrashOn:
			p.crash()
		case p.quirks.HangOn:
			p.notResponding(App)
		default:
			on.tap(s.x, s.y)
		}
	})
}
