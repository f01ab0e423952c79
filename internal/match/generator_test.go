package match

import (
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/screen"
)

var (
	screens     = flag.Int("screens", 33, "how many screens TestGeneratedChanges makes; each gets every change that suits it")
	jpegScreens = flag.Int("jpeg-screens", 2, "how many TestGeneratedChangesInJPEG makes")
)

// A trial is one target on one screen, and the app as a change leaves it.
type trial struct {
	app
	rng    *rand.Rand
	before view
	target string
	index  int // of the target's item; -1 if it is none
	live   Areas
}

func (t *trial) px(dp int) int        { return t.before.Px(float64(dp)) }
func (t *trial) box() image.Rectangle { return t.before.controls[t.target][0] }

// other picks an item in sight that is not the target's.
func (t *trial) other() int {
	seen := slices.DeleteFunc(slices.Clone(t.before.clear), func(name string) bool { return name == t.target || t.indexOf(name) < 0 })
	if len(seen) == 0 {
		return t.index + 1
	}
	return t.indexOf(pick(t.rng, seen))
}

func (t *trial) indexOf(title string) int {
	return slices.IndexFunc(t.items, func(it item) bool { return it.title == title })
}

// loose is a box as a model gives it: each side is off by up to 4 dp.
func (t *trial) loose(r image.Rectangle) image.Rectangle {
	off := func() int { return t.rng.IntN(t.px(8)+1) - t.px(4) }
	return image.Rect(r.Min.X+off(), r.Min.Y+off(), r.Max.X+off(), r.Max.Y+off())
}

// What a change is aimed at.
func anyItem(t *trial) bool    { return true }
func onPage(t *trial) bool     { return !t.modal() }
func listItem(t *trial) bool   { return !t.modal() && t.style != product }
func withSearch(t *trial) bool { return onPage(t) && button(t) }
func button(t *trial) bool     { return t.style != form }
func inModal(t *trial) bool    { return t.modal() }
func inHeader(t *trial) bool {
	t.target, t.index = headerButton, -1
	return !t.modal() && t.style != form
}

func laterInForm(t *trial) bool {
	if t.index == 0 {
		t.target, t.index = submitButton, -1
	}
	return t.style == form
}

type change struct {
	name    string
	suits   func(*trial) bool
	apply   func(*trial)
	floor   int  // the least hit rate, in percent, of a harmless change
	same    bool // whether it leaves the same frame
	fatal   bool // whether any hit is wrong, even on the right control
	renames bool // whether it puts another title in the place of the target's
}

var changes = []change{
	{name: "clock", suits: anyItem, floor: 100, same: true, apply: func(t *trial) { t.clock = "10:02" }},
	{name: "caret", suits: withSearch, floor: 100, same: true, apply: func(t *trial) { t.caret = !t.caret }},
	{name: "scroll bar fades", suits: onPage, floor: 100, same: true, apply: func(t *trial) { t.scrollBar = uint8(30 + t.rng.IntN(120)) }},
	{name: "horizontal scroll bar fades", suits: withSearch, floor: 100, same: true, apply: func(t *trial) { t.stripBar = uint8(50 + t.rng.IntN(100)) }},
	{name: "noise on its title", suits: anyItem, floor: 50, same: true, apply: func(t *trial) { t.noise = t.before.titles[t.target] }},
	{name: "noise on the target", suits: anyItem, floor: 50, same: true, apply: func(t *trial) { t.noise = t.box().Inset(-2) }},
	{name: "list scrolls a little", suits: onPage, floor: 50, apply: func(t *trial) { t.scroll += pick(t.rng, []int{-1, 1}) * (1 + t.rng.IntN(t.px(12))) }},
	{name: "banner pushes the list down", suits: onPage, floor: 30, apply: func(t *trial) { t.banner = 30 + t.rng.IntN(50) }},
	{name: "list scrolls under a header button", suits: inHeader, floor: 90, apply: func(t *trial) { t.scroll += 1 + t.rng.IntN(t.px(300)) }},
	{name: "fields above are typed into", suits: laterInForm, floor: 90, apply: func(t *trial) {
		for i, it := range t.items {
			if i == t.index {
				break
			}
			t.items[i].typed, t.focus, t.caret = "ada@example.com", it.title, t.rng.IntN(2) == 0
			t.live = append(t.live, t.loose(t.before.controls[it.title][0]))
		}
		t.keyboard = t.box().Max.Y < t.px(370) && t.rng.IntN(2) == 0
	}},
	{name: "the search text changes", suits: withSearch, floor: 50, apply: func(t *trial) { t.search += "s" }},
	{name: "ripple on another item", suits: listItem, floor: 20, apply: func(t *trial) { t.items[t.other()].ripple = true }},
	{name: "another item's photo changes", suits: func(t *trial) bool { return t.style == thumbnails || t.style == twoColumns }, floor: 30,
		apply: func(t *trial) { t.items[t.other()].photo += 100 }},
	{name: "items are reordered", suits: listItem, floor: 15, apply: func(t *trial) {
		i := t.other()
		t.items[i], t.items[t.index] = t.items[t.index], t.items[i]
	}},
	{name: "an item is put before it", suits: listItem, floor: 15, apply: func(t *trial) {
		alike := t.items[t.index]
		alike.title += "1"
		t.items = slices.Insert(t.items, t.index, alike)
	}},
	{name: "list scrolls far", suits: onPage, floor: 30, apply: func(t *trial) { t.scroll += t.px(40 + t.rng.IntN(200)) }},
	{name: "buttons swap", suits: inModal, apply: func(t *trial) { t.swapped = true }},

	{name: "duplicated", suits: listItem, apply: func(t *trial) { t.items[t.other()] = t.items[t.index] }},
	{name: "removed", suits: anyItem, fatal: true, renames: true, apply: func(t *trial) { t.items = slices.Delete(t.items, t.index, t.index+1) }},
	{name: "one character of the title", suits: anyItem, fatal: true, renames: true, apply: func(t *trial) {
		title := []byte(t.target)
		title[len(title)-1] ^= 1
		t.items[t.index].title = string(title)
	}},
	{name: "a thin character is added", suits: anyItem, fatal: true, renames: true, apply: func(t *trial) {
		t.items[t.index].title += pick(t.rng, []string{"l", "I", "1", "|"})
		t.caret = !t.caret
	}},
	{name: "its label changes while typing above", suits: func(t *trial) bool { return t.style == form && t.index > 0 }, fatal: true, apply: func(t *trial) {
		t.items[0].typed, t.items[t.index].title = "ada", "Other"
		t.live = append(t.live, t.loose(t.before.controls[t.items[0].title][0]))
	}},
	{name: "disabled or recoloured", suits: button, fatal: true, apply: func(t *trial) {
		tint := &t.items[t.index].tint
		if tint.G += 24; t.rng.IntN(2) == 0 {
			*tint = rgb(160, 160, 160)
		}
	}},
	{name: "dimmed", suits: anyItem, fatal: true, apply: func(t *trial) { t.scrim = uint8(10 + t.rng.IntN(150)) }},
	{name: "covered", suits: anyItem, fatal: true, apply: func(t *trial) { t.toast = t.box().Inset(t.px(t.rng.IntN(24) - 12)) }},
	{name: "under the keyboard", suits: func(t *trial) bool { return t.box().Min.Y > t.px(370) }, fatal: true, apply: func(t *trial) { t.keyboard = true }},
	{name: "a menu with no window or scrim", suits: func(t *trial) bool {
		return t.rng.IntN(2) == 0 && button(t) && listItem(t) && inHeader(t) || t.index >= 0
	}, fatal: true,
		apply: func(t *trial) {
			at := image.Pt(t.px(8+t.rng.IntN(150)), t.px(80+t.rng.IntN(320)))
			t.menu = image.Rectangle{at, at.Add(image.Pt(t.px(112), t.px(16+48*(1+t.rng.IntN(3)))))}
		}},
	{name: "another window or activity", suits: anyItem, fatal: true, apply: func(t *trial) {
		t.items[len(t.items)-1].price, t.search, t.scroll = "", t.search+"s", t.scroll+1
		*pick(t.rng, []*string{&t.window, &t.activity}) = "com.example/.Other"
	}},
}

// A model is a way of giving anchors.
type model int

const (
	careful  model = iota // the item's title
	silent                // no anchors field
	careless              // an empty list
)

// A tally counts the cases of a change, and each model's hits.
type tally struct {
	cases, same int
	hits        [careless + 1]int
}

func (a tally) plus(b tally) tally {
	a.cases, a.same = a.cases+b.cases, a.same+b.same
	for m, hits := range b.hits {
		a.hits[m] += hits
	}
	return a
}

// TestGeneratedChanges holds Find, Check and Same to a painter's ground truth. Run it with -v for the hit rates.
func TestGeneratedChanges(t *testing.T) {
	t.Parallel()
	tallies, total := generate(t, *screens, false)
	assert.GreaterOrEqual(t, total, 500)
	for _, c := range changes {
		require.Positive(t, tallies[c.name].cases, c.name)
		assert.GreaterOrEqual(t, 100*tallies[c.name].hits[careful]/tallies[c.name].cases, c.floor, c.name)
	}
}

func TestGeneratedChangesInJPEG(t *testing.T) {
	t.Parallel()
	tallies, _ := generate(t, *jpegScreens, true)
	assert.Positive(t, tallies["clock"].hits[careful])
}

func generate(t *testing.T, screens int, lossy bool) (tallies map[string]tally, total int) {
	var mu sync.Mutex
	tallies = map[string]tally{}
	t.Run("styles", func(t *testing.T) {
		for n, s := range styles {
			t.Run(string(s), func(t *testing.T) {
				t.Parallel()
				for seed := n; seed < screens; seed += len(styles) {
					tryScreen(t, s, uint64(seed), lossy, func(change string, one tally) {
						mu.Lock()
						defer mu.Unlock()
						sum := tallies[change]
						tallies[change] = sum.plus(one)
					})
				}
			})
		}
	})
	for _, c := range changes {
		sum := tallies[c.name]
		total += sum.cases
		rate := func(m model) int { return 100 * sum.hits[m] / max(1, sum.cases) }
		t.Logf("%-40s %5d cases; same %3d%%; followed with anchors %3d%%, with [] %3d%%, with none %3d%%", c.name, sum.cases, 100*sum.same/max(1, sum.cases), rate(careful), rate(careless), rate(silent))
	}
	// As on real screenshots, a target counts if it is in sight on a frame that differs.
	var followed, same tally
	for _, c := range changes {
		if sum := tallies[c.name]; c.same {
			same = same.plus(sum)
		} else if c.floor > 0 {
			followed = followed.plus(sum)
		}
	}
	t.Logf("%d cases; with [], followed %d of %d; same %d of %d", total, followed.hits[careless], followed.cases, same.same, same.cases)
	if !lossy {
		assert.GreaterOrEqual(t, 100*followed.hits[careless], 58*followed.cases)
		assert.GreaterOrEqual(t, 100*same.same, 85*same.cases)
	}
	return tallies, total
}

func tryScreen(t *testing.T, s style, seed uint64, lossy bool, count func(change string, one tally)) {
	rng := rand.New(rand.NewPCG(seed, 1))
	// Most screens are small, which keeps the test quick.
	a := randomApp(rng, s, pick(rng, []int{160, 160, 160, 160, 160, 160, 213, 213, 240, 280, 420}))
	if a.caret = rng.IntN(2) == 0; s != form && s != product {
		a.scroll = rng.IntN(2) * rng.IntN(a.density)
	}
	a.lossy = lossy
	before := a.paint()
	items := slices.DeleteFunc(slices.Clone(before.clear), func(name string) bool { return name == headerButton || name == submitButton })
	for _, c := range changes {
		tr := &trial{app: a.clone(), rng: rng, before: before, target: pick(rng, items)}
		if tr.index = tr.indexOf(tr.target); !c.suits(tr) {
			continue
		}
		place := fmt.Sprintf("seed %d, %d dpi, %s: %s", seed, a.density, tr.target, c.name)
		spot := action.Spot{Box: tr.loose(tr.box()), Evidence: action.ByLabel}
		anchors := []action.Anchors{careful: {Given: true}, silent: {}, careless: {Given: true}}
		if title, ok := before.titles[tr.target]; ok {
			anchors[careful].Boxes = Areas{tr.loose(title)}
		}
		c.apply(tr)
		after := tr.paint()

		same := c.same || before.Activity == after.Activity && len(screen.Changes(before.Frame, after.Frame, before.App)) == 0
		matches := stored(t, FingerprintOf(before.Frame)).Check(after.Frame) == nil
		if !same || !lossy { // JPEG smears the caret and the status bar
			assert.Equal(t, same, Same(before.Frame, after.Frame), "Same: %s", place)
			assert.True(t, same == matches || same && c.floor < 100, "Check: %s", place)
		}
		sum := tally{cases: 1}
		if matches {
			sum.same++
		}
		for m := range careless + 1 {
			// Nothing but an anchor leads from a lone button to a title that is far away.
			if m == careless && s == product && c.renames {
				continue
			}
			spot.Anchors = anchors[m]
			target := TargetOf(before.Frame, spot)
			for i, target := range []Target{stored(t, target), target} {
				box, err := target.Find(after.Frame, tr.live)
				if err != nil {
					continue
				}
				if i == 0 {
					sum.hits[m]++
				}
				tap := centre(box)
				assert.True(t, !c.fatal && slices.ContainsFunc(after.controls[tr.target], tap.In), "wrong tap at %v with model %d: %s", tap, m, place)
				// Without an anchor, or in a grid's other column, a copy may go unseen. The tap then goes to the original.
				copies := slices.DeleteFunc(slices.Clone(after.clear), func(name string) bool { return name != tr.target })
				assert.True(t, len(copies) < 2 || (m != careful || s == twoColumns) && tap.In(tr.box()), "ambiguous with model %d: %s", m, place)
			}
		}
		// A target that has left the screen cannot be hit, and does not lower the rate.
		if c.floor == 0 || slices.Contains(after.clear, tr.target) {
			count(c.name, sum)
		}
	}
}

// stored returns a value as a later run reads it.
func stored[T any](t *testing.T, value T) (read T) {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &read))
	return read
}
