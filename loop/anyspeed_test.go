package loop

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
)

var seeds = flag.Int("apps", 25, "how many generated apps to run at every speed")

// A generated test is a scenario with two builds of an app: one that it passes on, and one with faults at random moments.
type generated struct {
	good, other app
	calls       []action.Call
	fails       bool // on the other build
	values      []any
	taps        []string
}

func generate(seed uint64) generated {
	random := rand.New(rand.NewPCG(seed, 11))
	chance := func(percent int) bool { return random.IntN(100) < percent }
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Int64N(int64(most-least)))
	}
	g := generated{good: app{}, other: app{}}
	pageName := func(n int) string { return map[bool]string{true: "start", false: fmt.Sprint("page ", n)}[n == 0] }

	// The first page is there from the start. Each other one comes after a tap on the page before.
	pages, arrives := 2+random.IntN(2), time.Duration(0)
	for n := 0; n <= pages; n++ {
		title, nextName := fmt.Sprint("Title ", []string{"Alpha", "Bravo", "Kilo", "Zulu"}[n]), fmt.Sprint("Go ", n)
		good := []widget{{text: title, y: 40}, {text: "Header", y: 90}}
		if chance(35) {
			good = append(good, widget{kind: countdown, text: "Left ", y: 640 + 60*random.IntN(2), x: 150})
		}
		other := append([]widget(nil), good...)
		// Whatever the app does comes within the watch time, or else at the end of a spinner that began within it.
		late := func() time.Duration { return between(0, 1900*ms-arrives) }
		if n > 0 && chance(30) {
			ends := between(300*ms, 12*time.Second)
			other, late = append(other, widget{kind: spinner, x: 80 * n, y: 400, until: ends}), func() time.Duration { return ends }
		}
		value := widget{text: "Sum 17", name: "the sum", y: 200}
		good = append(good, value)
		if value.from = late(); n > 0 {
			value.text = fmt.Sprint("Sum ", 17+random.IntN(2))
			other = append(other, value, widget{text: "Sum 0", name: "the sum", y: 200, until: max(value.from, 1)})
		}
		result := widget{text: fmt.Sprint("Result ", n), y: 260}
		good = append(good, result)
		result.from = late()
		hasResult, hasError := chance(90), chance(15)
		if hasResult {
			other = append(other, result)
		}
		if hasError {
			other = append(other, widget{text: "Error", y: 560, from: late()})
		}

		for checks := random.IntN(4); n > 0 && checks > 0; checks-- {
			switch random.IntN(7) {
			case 0:
				g.calls = append(g.calls, step("aiAssert", "shows "+title))
			case 1:
				g.calls = append(g.calls, step("aiAssert", "shows Header"))
			case 2:
				g.calls, g.fails = append(g.calls, step("aiAssert", "lacks Error")), g.fails || hasError
			case 3:
				g.calls, g.fails = append(g.calls, step([]string{"aiAssert", "aiWaitFor"}[random.IntN(2)], "shows "+result.text)), g.fails || !hasResult
			case 4:
				g.calls, g.values = append(g.calls, step("aiString", "the sum")), append(g.values, value.text)
			case 5:
				g.calls, g.values = append(g.calls, step("aiBoolean", "shows Error")), append(g.values, hasError)
			case 6:
				g.calls = append(g.calls, step("sleep", float64(between(100*ms, 3*time.Second)/ms)))
			}
		}
		if n < pages {
			next := widget{kind: button, text: nextName, y: 690, to: pageName(n + 1)}
			good = append(good, next)
			if arrives = 0; chance(50) {
				arrives = between(0, 1500*ms)
			}
			if next.after = arrives; chance(8) {
				next.crash, g.fails = between(100*ms, 1900*ms), true
			}
			other, g.taps = append(other, next), append(g.taps, nextName)
			g.calls = append(g.calls, []action.Call{step("aiTap", nextName), step("ai", "press "+nextName)}[random.IntN(2)])
		}
		g.good[pageName(n)], g.other[pageName(n)] = good, other
	}
	return g
}

func TestSpeedNeverChangesTheOutcome(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := generate(seed)
			for name, how := range map[string]trial{
				"instant":    thinking(0),
				"quick":      thinking(700 * ms),
				"slow":       thinking(6 * time.Second),
				"no anchors": {model: virtualModel{think: 2 * time.Second, noAnchors: true}},
				"replayed":   recordedOn(t, g.calls, g.good),
			} {
				got := how.run(t, g.other, g.calls...)
				require.Equal(t, g.fails, got.err != nil, "%s: %v\n%v\n%v", name, got.err, g.calls, g.other)
				assert.Equal(t, g.taps[:min(len(got.taps), len(g.taps))], got.taps, name)
				if !g.fails {
					require.Equal(t, g.values, got.values, "%s\n%v\n%v", name, g.calls, g.other)
				}
			}
		})
	}
}
