package match

import (
	"image"

	"droidscene/screen"
)

// A probe is a place where brightness steps up or down, across or downwards.
type probe struct {
	at, step image.Point
	contrast int
}

const (
	maxProbes      = 256
	strongContrast = 24 // of 255: what a probe needs where it is taken
	faintContrast  = 4  // and what must be left of it under a scrim
)

func brightness(p string) int { return (2*int(p[0]) + 5*int(p[1]) + int(p[2])) / 8 }

func contrastAt(f *screen.Frame, at, step image.Point) int {
	return brightness(f.Row(at.Y + step.Y).Pix()[4*(at.X+step.X):]) - brightness(f.Row(at.Y - step.Y).Pix()[4*(at.X-step.X):])
}

// probesOf samples the edges within box evenly.
func probesOf(f *screen.Frame, box image.Rectangle) []probe {
	var all []probe
	box = box.Intersect(f.Bounds()).Inset(1)
	for y := box.Min.Y; y < box.Max.Y; y += 1 + box.Dy()/256 {
		for x := box.Min.X; x < box.Max.X; x++ {
			for _, step := range [...]image.Point{{1, 0}, {0, 1}} {
				if c := contrastAt(f, image.Pt(x, y), step); max(c, -c) >= strongContrast {
					all = append(all, probe{image.Pt(x, y), step, c})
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

// Track says how far what is within box on from has moved on to, up, down or
// sideways. It knows the content by its edges, so it also finds it dimmed, and
// with up to two fifths of it hidden. Of equally good places it takes the nearest.
func Track(from *screen.Frame, box image.Rectangle, to *screen.Frame) (shift image.Point, ok bool) {
	probes := probesOf(from, box)
	best := 0.0
	for distance := 0; distance < max(to.Size.X, to.Size.Y) && best < 1 && len(probes) > 0; distance++ {
		for _, s := range [...]image.Point{{0, -distance}, {0, distance}, {-distance, 0}, {distance, 0}} {
			if score := likeness(probes, to, s); score > best {
				best, shift = score, s
			}
		}
	}
	return shift, best > 0
}

// likeness is 1 if every probe is on f at this shift with its contrast in proportion, and 0 unless most are there.
func likeness(probes []probe, f *screen.Frame, shift image.Point) float64 {
	inner, missing := f.Bounds().Inset(1), 0
	var both, was, is float64
	for _, p := range probes {
		at, c := p.at.Add(shift), 0
		if at.In(inner) {
			c = contrastAt(f, at, p.step)
		}
		if c*p.contrast <= 0 || max(c, -c) < faintContrast {
			if missing++; missing > len(probes)*2/5 {
				return 0
			}
		}
		both, was, is = both+float64(c*p.contrast), was+float64(p.contrast*p.contrast), is+float64(c*c)
	}
	return max(0, both) * both / (was * is)
}
