package sim

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"droidscene/sim/internal/scene"
)

var (
	word = regexp.MustCompile(`[\pL\pN]+`)
	// roles keep "the Map button" from being taken for the map.
	roles  = []string{"button", "field", "screen", "dialog", "row", "switch", "icon", "card"}
	ranked = regexp.MustCompile(`(?i)\b(first|last|cheapest) book button`)
	amount = regexp.MustCompile(`\d+(\.\d+)?`)
)

func tokens(text string) []string {
	return slices.DeleteFunc(word.FindAllString(strings.ToLower(text), -1), func(w string) bool { return w == "the" })
}

// mentions reports whether words hold a phrase.
func mentions(words, phrase []string) bool {
	for i := range len(words) - len(phrase) + 1 {
		end := i + len(phrase)
		if slices.Equal(words[i:end], phrase) && (len(phrase) > 1 || end == len(words) || !slices.Contains(roles, words[end])) {
			return true
		}
	}
	return false
}

// visible lists the elements that show in the picture.
func (c *chat) visible() []scene.Element {
	if c.sight == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.sight.Elements), func(e scene.Element) bool { return !c.sight.Part.Has(e.Box.Center()) })
}

// named finds the element with the longest name that a text mentions. For a name
// such as "Book button of Porto", both halves may stand anywhere.
func (c *chat) named(text string) *scene.Element {
	words, longest := tokens(text), 0
	var found *scene.Element
	for _, e := range c.visible() {
		what, owner, owned := strings.Cut(e.Name, " of ")
		if owned && !slices.Contains(words, strings.ToLower(owner)) || !mentions(words, tokens(what)) {
			continue
		}
		if length := len(tokens(e.Name)); length > longest {
			found, longest = &e, length
		}
	}
	return found
}

// target finds what a text describes, and says what that rests on.
func (c *chat) target(text string) (e *scene.Element, evidence string) {
	rank := ranked.FindStringSubmatch(text)
	if c.sight != nil && c.sight.Part != c.sight.Size {
		if e := c.middleOfCrop(text); e != nil {
			return e, either(rank == nil, "label", "position")
		}
	}
	if rank == nil {
		return c.named(text), "label"
	}
	trains := c.trains()
	if len(trains) == 0 {
		return nil, ""
	}
	chosen := trains[0]
	switch strings.ToLower(rank[1]) {
	case "last":
		chosen = trains[len(trains)-1]
	case "cheapest":
		chosen = slices.MinFunc(trains, func(a, b train) int { return cmp.Compare(a.Price, b.Price) })
	}
	return c.sight.Find("Book button of " + chosen.City), "position"
}

// middleOfCrop picks the most central of the look-alikes that a text may mean,
// since a crop is made around its target and may cut off what tells them apart.
func (c *chat) middleOfCrop(text string) *scene.Element {
	words := tokens(text)
	alike := slices.DeleteFunc(c.visible(), func(e scene.Element) bool {
		what, _, owned := strings.Cut(e.Name, " of ")
		return !owned || !mentions(words, tokens(what))
	})
	// One that is wide, or that an edge of the screen has cut short, does tell them apart.
	if part, all := c.sight.Part, c.sight.Size; len(alike) == 0 || part.W > all.W*3/4 || part.Y < statusBarHeight || part.Bottom() > all.H-navBarHeight {
		return nil
	}
	_, middle := c.sight.Part.Center()
	offCenter := func(e scene.Element) float64 {
		_, y := e.Box.Center()
		return math.Abs(y - middle)
	}
	central := slices.MinFunc(alike, func(a, b scene.Element) int { return cmp.Compare(offCenter(a), offCenter(b)) })
	return &central
}

type train struct {
	City  string  `json:"city"`
	Price float64 `json:"price"`
}

// trains lists those whose Book button shows.
func (c *chat) trains() []train {
	trains := []train{}
	for _, e := range c.visible() {
		if city, ok := strings.CutPrefix(e.Name, "Book button of "); ok {
			trains = append(trains, train{city, float64(fare(city))})
		}
	}
	return trains
}

func numberIn(text string) (float64, bool) {
	n, err := strconv.ParseFloat(amount.FindString(text), 64)
	return n, err == nil
}
