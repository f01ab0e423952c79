package match

import (
	"image"
	"slices"

	"droidscene/screen"
)

// A probe is a place where brightness steps up or down, to the right or downwards.
type probe struct {
	at       image.Point
	down     bool
	contrast int
}

const (
	maxProbes      = 256
	storedProbes   = 4
	strongContrast = 24 // of 255: what a probe needs where it is taken
	faintContrast  = 4  // and what must be left of it under a scrim
)

// on returns the contrast at the probe's place after a shift, or 0 if that is off the frame.
func (p probe) on(f *screen.Frame, shift image.Point) int {
	x, y := p.at.X+shift.X, p.at.Y+shift.Y
	switch {
	case x < 1 || y < 1 || x >= f.Size.X-1 || y >= f.Size.Y-1:
		return 0
	case p.down:
		return brightness(pixel(f, x, y+1)) - brightness(pixel(f, x, y-1))
	}
	return brightness(pixel(f, x+1, y)) - brightness(pixel(f, x-1, y))
}

// probesOf samples the edges within box evenly.
func probesOf(f *screen.Frame, box image.Rectangle) []probe {
	var all []probe
	box = box.Intersect(f.Bounds()).Inset(1)
	for y := box.Min.Y; y < box.Max.Y; y += 1 + size(box)>>17 {
		for x := box.Min.X; x < box.Max.X; x++ {
			for _, down := range [...]bool{false, true} {
				p := probe{at: image.Pt(x, y), down: down}
				if p.contrast = p.on(f, image.Point{}); abs(p.contrast) >= strongContrast {
					all = append(all, p)
				}
			}
		}
	}
	sample := make([]probe, min(len(all), maxProbes))
	for i := range sample {
		sample[i] = all[i*len(all)/len(sample)]
	}
	return sample
}

// Track says how far what is within box on from has moved on to: up, down or
// sideways. It knows the content by its edges, so it also finds it dimmed, and
// with up to two fifths of it hidden. Of equally good places it takes the nearest.
// A blank box has not moved.
func Track(from *screen.Frame, box image.Rectangle, to *screen.Frame) (shift image.Point, ok bool) {
	probes := probesOf(from, box)
	if len(probes) == 0 {
		return shift, true
	}
	best := 0.0
	for distance := 0; distance < max(to.Size.X, to.Size.Y) && best < 1; distance++ {
		for _, s := range [...]image.Point{{0, -distance}, {0, distance}, {-distance, 0}, {distance, 0}} {
			if score := likeness(probes, to, s, len(probes)*2/5); score > best {
				best, shift = score, s
			}
		}
	}
	return shift, best > 0
}

// likeness is 1 if every probe is on f at this shift with its contrast in proportion, and 0 if too many are missing.
func likeness(probes []probe, f *screen.Frame, shift image.Point, mayMiss int) float64 {
	var both, was, is float64
	for _, p := range probes {
		c := p.on(f, shift)
		if c*p.contrast <= 0 || abs(c) < faintContrast {
			if mayMiss--; mayMiss < 0 {
				return 0
			}
		}
		both, was, is = both+float64(c*p.contrast), was+float64(p.contrast*p.contrast), is+float64(c*c)
	}
	return max(0, both) * both / (was * is)
}

// sharpest returns a few of the sharpest edges within box, from its left to its right.
func sharpest(f *screen.Frame, box image.Rectangle) (few []probe) {
	probes := probesOf(f, coreOf(f, box))
	if len(probes) == 0 {
		probes = probesOf(f, box)
	}
	slices.SortStableFunc(probes, func(a, b probe) int { return a.at.X - b.at.X })
	for part := range slices.Chunk(probes, max(1, (len(probes)+storedProbes-1)/storedProbes)) {
		few = append(few, slices.MaxFunc(part, func(a, b probe) int { return abs(a.contrast) - abs(b.contrast) }))
	}
	return few
}

// probesMatch reports whether each probe is on f, dy further down, with its own contrast.
func probesMatch(probes []probe, f *screen.Frame, dy int) bool {
	return !slices.ContainsFunc(probes, func(p probe) bool { return abs(p.on(f, image.Pt(0, dy))-p.contrast) > noise })
}

// lookAlikes returns the shifts, in any direction, at which the content of box is within area again.
// It may be in another shade, or drawn a fraction of a pixel off.
func lookAlikes(f *screen.Frame, box, area image.Rectangle) (shifts []image.Point) {
	const alike, most = 0.85, 64
	few, probes := sharpest(f, box), probesOf(f, coreOf(f, box))
	if len(few) == 0 {
		return nil
	}
	if len(probes) == 0 {
		probes = probesOf(f, box)
	}
	taken, first := Areas{coreOf(f, box)}, few[0]
	for y := area.Min.Y; y < area.Max.Y && len(shifts) < most; y++ {
		l := lineOf(f, y)
		for from, to := l.uneven(area.Min.X, area.Max.X); from < to; from, to = l.uneven(to, area.Max.X) {
		columns:
			for x := from; x < to; x++ {
				shift := image.Pt(x, y).Sub(first.at)
				for _, p := range few {
					if 2*p.on(f, shift)*p.contrast < p.contrast*p.contrast {
						continue columns
					}
				}
				if place := taken[0].Add(shift); !taken.Overlaps(place) && likeness(probes, f, shift, len(probes)/8) >= alike {
					taken, shifts = append(taken, place), append(shifts, shift)
				}
			}
		}
	}
	return shifts
}
