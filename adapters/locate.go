package adapters

import (
	"context"
	"errors"
	"image"
	"regexp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

// A Locator is a way of asking where something is.
type Locator interface {
	Messages(Search) []chat.Message
	// Read parses a reply. An error is shown to the model, which tries again.
	Read(s Search, text string) (reply.Location, error)
	// Sections reports whether it can be asked for a section.
	Sections() bool
}

// A Search is what a Locator is to ask.
type Search struct {
	Target     string
	Context    string // background from the user
	Section    bool   // also ask for the things that Target mentions, to choose an area for a closer look
	Close      bool   // the screenshot is such an area
	Coords     ground.Convention
	Size       image.Point // the screenshot's
	References []chat.Part
	Screenshot chat.Part
}

// Locate finds a target on the request's frame. If the model cannot see it, the error is a *NotFoundError.
func (m *Models) Locate(ctx context.Context, r Request, target action.Prompt) (action.Spot, error) {
	if err := m.CanLocate(); err != nil {
		return action.Spot{}, err
	}
	if r.Frame == nil {
		return action.Spot{}, errNoFrame
	}
	pictures, err := references(ctx, target)
	if err != nil {
		return action.Spot{}, err
	}
	s := Search{Target: target.Text, References: pictures, Section: target.DeepLocate && m.locator.family.Locator.Sections()}
	first, err := m.locator.search(ctx, r, s, m.locator.layout(r))
	if err != nil || !target.DeepLocate {
		return first.Spot, err
	}
	return m.locator.lookCloser(ctx, r, s, first)
}

// located is a target that was found, with the things that its description mentions.
type located struct {
	action.Spot
	references []image.Rectangle
}

// lookCloser searches again in an enlargement of the area around a first result.
func (m *model) lookCloser(ctx context.Context, r Request, s Search, first located) (action.Spot, error) {
	area := ground.SearchArea(r.Frame.Bounds(), append(first.references, first.Box)...)
	if len(first.references) == 0 {
		// What tells a target from its look-alikes is usually somewhere in its row.
		area.Min.X, area.Max.X = 0, r.Frame.Size.X
	}
	s.Section, s.Close = false, true
	second, err := m.search(ctx, r, s, m.family.Image.Fit(area, 2*ground.Zoom(r.Frame.Density, r.Shrink)))
	// The first look chose among look-alikes, so a label seen in the crop does not vouch for it.
	if second.Evidence == action.ByLabel || first.Evidence == action.ByClock {
		second.Evidence = first.Evidence
	}
	second.Anchors = first.Anchors // the crop may not show them all
	return second.Spot, err
}

func (m *model) search(ctx context.Context, r Request, s Search, l ground.Layout) (located, error) {
	var found located
	var said reply.Location
	s, q := m.searchQuestion(r, s, l)
	q.read = func(text string) (err error) {
		said, found, err = m.readLocated(s, text, l)
		return err
	}
	if _, err := m.ask(ctx, r, q); err != nil {
		return located{}, err
	}
	if said.Value == nil {
		return located{}, &NotFoundError{Target: s.Target, Reason: said.Reason}
	}
	return found, nil
}

func (m *model) searchQuestion(r Request, s Search, l ground.Layout) (Search, question) {
	s.Context, s.Coords, s.Size, s.Screenshot = r.Context, m.family.Coords, l.Prepared, screenshot(r.Frame, l)
	q := question{kind: "locate", messages: m.family.Locator.Messages(s), coordinates: true}
	switch locator := m.family.Locator.(type) {
	case jsonLocator:
		if m.family.JSONMode {
			q.format = map[string]any{"type": "json_object"}
		}
	case pointLocator:
		q.format, q.noDetail = locator.format, true
	}
	if s.Section {
		q.kind = "section"
	}
	return s, q
}

func (m *model) readLocated(s Search, text string, l ground.Layout) (reply.Location, located, error) {
	said, err := m.family.Locator.Read(s, text)
	if err != nil || said.Value == nil {
		return said, located{}, err
	}
	if said.Open && !m.onlyReading(s, text, said, l) {
		return said, located{}, errors.New("the reply is cut off in the coordinates")
	}
	var found located
	if found.Spot, err = m.family.spot(said, l); err != nil {
		return said, located{}, err
	}
	found.references = m.family.mentioned(said, l)
	return said, found, nil
}

// onlyReading reports whether a list that was never closed is whole all the
// same: it has all its numbers, and one more digit would leave the picture.
func (m *model) onlyReading(s Search, text string, said reply.Location, l ground.Layout) bool {
	if _, err := mapStrictly(said.Value, s.Coords, l); err != nil {
		return false
	}
	longer, err := m.family.Locator.Read(s, strings.TrimSpace(text)+"0")
	if err == nil {
		_, err = mapStrictly(longer.Value, s.Coords, l)
	}
	return errors.Is(err, ground.ErrRange)
}

func (f Family) spot(said reply.Location, l ground.Layout) (action.Spot, error) {
	f.Coords.Point, f.Coords.YFirst = f.Coords.Point || said.Point, f.Coords.YFirst && !said.XFirst
	box, err := f.Map(said.Value, f.Coords, l)
	if err != nil {
		return action.Spot{}, err
	}
	return action.Spot{Box: l.ToFrame(box), Anchors: f.anchors(said.Anchors, l),
		Evidence: evidence(said.Evidence, action.ByLabel, action.ByPosition, action.ByClock)}, nil
}

var evidenceWord = regexp.MustCompile(`[\pL_-]+`)

// evidence is the allowed word that the model's text begins with, unless it goes on to name another.
func evidence(text string, allowed ...action.Evidence) (found action.Evidence) {
	text = strings.NewReplacer("status bar", "status-bar", "status_bar", "status-bar").Replace(strings.ToLower(text))
	for i, word := range evidenceWord.FindAllString(text, -1) {
		switch e := action.Evidence(word); {
		case !slices.Contains(allowed, e):
		case i == 0:
			found = e
		case e != found:
			return ""
		}
	}
	return found
}

func mapStrictly(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	numbers, err := reply.Numbers(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	return c.Box(numbers, l)
}

func mapLoosely(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	numbers, err := reply.NumbersIn(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	return c.Box(numbers, l)
}
