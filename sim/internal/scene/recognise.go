package scene

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sync"
)

const (
	cell          = 2.0 // dp; fine enough to tell one digit from another
	coarseSide    = 24
	recentScreens = 8 // how many whole screens a Recogniser can find a crop in
)

// A thumbnail is what is kept of a rendered scene to recognise it by.
type thumbnail struct {
	scene        *Scene
	scale        float64 // pixels a dp as rendered
	fine, coarse gray
}

func thumbnailOf(s *Scene, img *image.RGBA) *thumbnail {
	fine := grayOf(img).shrink(img.Rect.Size(), round(s.Size.W/cell), round(s.Size.H/cell))
	return &thumbnail{s, float64(img.Rect.Dx()) / s.Size.W, fine, fine.shrink(fine.size(), coarseSide, coarseSide)}
}

// A Match is a scene as it appears in a picture.
type Match struct {
	*Scene
	Part           Rect // the part of the scene that the picture shows
	scaleX, scaleY float64

	thumbnail *thumbnail
	seen      gray // the picture in the thumbnail's cells; empty for a crop
}

// Place converts a box of the scene to the picture's pixels.
func (s *Match) Place(r Rect) Rect {
	r = r.Within(s.Part)
	return Rect{(r.X - s.Part.X) * s.scaleX, (r.Y - s.Part.Y) * s.scaleY, r.W * s.scaleX, r.H * s.scaleY}
}

// Blanked reports whether a box has been painted over in the picture.
func (s *Match) Blanked(r Rect) bool {
	return s.seen.pix != nil && s.seen.changed(s.thumbnail.fine, r.Pixels(1/cell)) > 0.5
}

// A Recogniser recognises rendered scenes in pictures that have been scaled, padded,
// compressed, partly painted over or cropped.
type Recogniser struct {
	// Library renders scenes that another process may have drawn. It is called
	// when a picture is not plainly a known one.
	Library func()

	mu     sync.Mutex
	lately []*Match
}

// Recognise returns the scene in a picture, or nil.
func (e *Recogniser) Recognise(img image.Image) *Match {
	const (
		plain      = 40   // mean squared difference left by scaling and JPEG
		recognised = 0.25 // the share of a screen that may be painted over
	)
	g := grayOf(img)
	whole, score := nearest(g)
	if score > plain {
		if crop, cropScore := e.findCrop(g); cropScore < min(score/2, 400) {
			return crop
		}
		if e.Library != nil {
			e.Library()
			whole, _ = nearest(g)
		}
	}
	if whole == nil || whole.seen.changed(whole.thumbnail.fine, image.Rectangle{Max: whole.seen.size()}) > recognised {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lately = slices.Insert(slices.DeleteFunc(e.lately, func(s *Match) bool { return s.thumbnail == whole.thumbnail }), 0, whole)
	e.lately = e.lately[:min(len(e.lately), recentScreens)]
	return whole
}

// nearest finds the known scene that is most like the whole of a picture.
func nearest(g gray) (*Match, float64) {
	type candidate struct {
		*thumbnail
		rough float64
	}
	content := g.unpadded()
	coarse := g.shrink(content, coarseSide, coarseSide)
	var candidates []candidate
	for _, p := range thumbnails.values() {
		if stretch := float64(content.X) / float64(content.Y) * p.scene.Size.H / p.scene.Size.W; math.Abs(stretch-1) < 0.1 {
			candidates = append(candidates, candidate{p, p.coarse.unlike(coarse, image.Point{}, math.Inf(1))})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.rough, b.rough) })

	var found *Match
	best, bySize := math.Inf(1), map[image.Point]gray{}
	for _, c := range candidates {
		// Averaging only shrinks differences, so the rest cannot be nearer.
		if c.rough > best+2 {
			break
		}
		seen, ok := bySize[c.fine.size()]
		if !ok {
			seen = g.shrink(content, c.fine.w, c.fine.h)
			bySize[c.fine.size()] = seen
		}
		if score := c.fine.unlike(seen, image.Point{}, best); score < best {
			size := c.scene.Size
			best, found = score, &Match{c.scene, size, float64(content.X) / size.W, float64(content.Y) / size.H, c.thumbnail, seen}
		}
	}
	return found, best
}

// findCrop looks for a picture within the screens seen lately. A crop is
// enlarged twice from the screenshot as sent or as captured, or else is as wide as the screen.
func (e *Recogniser) findCrop(g gray) (*Match, float64) {
	const (
		padding = 27 // pixels on the right and at the bottom that may not be content
		sure    = 60
	)
	e.mu.Lock()
	lately := slices.Clone(e.lately)
	e.mu.Unlock()
	var found *Match
	best := math.Inf(1)
	for _, whole := range lately {
		p := whole.thumbnail
		for _, scale := range []float64{2 * whole.scaleX, float64(g.w) / p.scene.Size.W, 2 * p.scale} {
			w, h := int(float64(g.w-padding)/scale/cell), int(float64(g.h-padding)/scale/cell)
			if best < sure || w < 16 || h < 16 || w > p.fine.w || h > p.fine.h {
				continue
			}
			part := g.shrink(image.Pt(round(float64(w)*cell*scale), round(float64(h)*cell*scale)), w, h)
			if at, score := p.fine.search(part); score < best {
				shown := Rect{float64(at.X) * cell, float64(at.Y) * cell, float64(g.w) / scale, float64(g.h) / scale}
				best, found = score, &Match{Scene: p.scene, Part: shown, scaleX: scale, scaleY: scale, thumbnail: p}
			}
		}
	}
	return found, best
}

// search finds where part fits g best: roughly at a quarter of the size, then exactly around the best few places.
func (g gray) search(part gray) (image.Point, float64) {
	const step, finalists = 4, 12
	quarter := func(g gray) gray { return g.shrink(g.size().Div(step).Mul(step), g.w/step, g.h/step) }
	type place struct {
		at    image.Point
		score float64
	}
	small, smallPart := quarter(g), quarter(part)
	var places []place
	for y := range small.h - smallPart.h + 1 {
		for x := range small.w - smallPart.w + 1 {
			places = append(places, place{image.Pt(x, y), small.unlike(smallPart, image.Pt(x, y), math.Inf(1))})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.score, b.score) })
	best, possible := place{score: math.Inf(1)}, image.Rect(0, 0, g.w-part.w+1, g.h-part.h+1)
	for _, rough := range places[:min(len(places), finalists)] {
		around := image.Rect(-3, -3, 4, 4).Add(rough.at.Mul(step)).Intersect(possible)
		for y := around.Min.Y; y < around.Max.Y; y++ {
			for x := around.Min.X; x < around.Max.X; x++ {
				if score := g.unlike(part, image.Pt(x, y), best.score); score < best.score {
					best = place{image.Pt(x, y), score}
				}
			}
		}
	}
	return best.at, best.score
}
