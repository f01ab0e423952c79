//go:build integration

package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

// framesShown lists the ids of the step's frames.
func (b browser) framesShown() []string {
	return evaluate[[]string](b, `[...document.querySelectorAll(".step .screen")].map(s => s.dataset.frame)`)
}

// goal records a step of many actions, each with a screen of its own, and returns those screens.
func (a *fakeJob) goal(actions, replayed int) (screens []string) {
	step := a.begin("ai", "fill in the form")
	screens = []string{a.screen}
	for i := range actions {
		screens = append(screens, a.see("Form", fmt.Sprint(i)).screen)
		move := event.Move{Label: fmt.Sprint("tap field ", i+1), Thought: fmt.Sprint("field ", i+1, " is empty"), Before: screens[i], After: screens[i+1], Replayed: i < replayed}
		if i == replayed {
			move.Why = "the screen has changed"
		}
		step.Moves = append(step.Moves, move)
	}
	step.After, step.Calls = a.screen, slices.Repeat(step.Calls, 2)
	step.Replay = event.Replay{Hits: replayed, Misses: actions + 1 - replayed, Why: "the screen has changed"}
	step.Cost.Calls, step.Cost.Hits, step.Cost.Misses = step.Replay.Misses, step.Replay.Hits, step.Replay.Misses
	a.record(step)
	return screens
}

func TestTheReportSaysWhatHappened(t *testing.T) {
	shared := newBrowser(t)
	try := func(name string, test func(*testing.T, browser, *fakeRun)) {
		t.Run(name, func(t *testing.T) { test(t, browser{t, shared.ctx}, newRun(t, Options{})) })
	}

	try("the first failure leads", func(t *testing.T, b browser, s *fakeRun) {
		s.job("pay").on(pixel).tap("Cart").fail("it is paid", wrongCount).leave().on(pixel).fail("the home screen shows", crashed).end()
		b.open(s.finish().Report, "/")
		assert.Equal(t, []string{wrongCount.Message, "Attempt 2 failed at step 1: " + crashed.Message}, b.texts(".card .message, .later"))
		assert.Equal(t, []string{"✕2.5 s2 attempts2 calls"}, b.texts(".cell"))
		assert.Equal(t, "#/1/1", evaluate[string](b, `document.querySelector(".cell").hash`))
	})

	try("a shared flow names its callers", func(t *testing.T, b browser, s *fakeRun) {
		s.sharedFlowFailures()
		b.open(s.finish().Report, "")
		assert.Equal(t, []string{"cart", "called from flows/cart.yaml:4:9", "search · " + pixel.Serial}, b.texts(".card h3, .callers, .alike a"))
	})

	try("no earlier pass", func(t *testing.T, b browser, s *fakeRun) {
		s.job("new").on(pixel).tap("Add", "12:00", "Editor").fail("it is saved", wrongCount).end()
		b.open(s.finish().Report, "")
		assert.Equal(t, []string{"Failedno earlier pass to compare with"}, b.texts("figcaption"))
		assert.Empty(t, b.texts(".change"))
	})

	try("a flaky failure beside its own pass, without the clock", func(t *testing.T, b browser, s *fakeRun) {
		s.job("flaky").on(pixel).see("12:00", "", "17.26").fail("the total", wrongCount).leave().on(pixel).see("12:41", "", "17.25").check("the total").end()
		b.open(s.finish().Report, "")
		assert.Equal(t, []string{"Passedthis step, attempt 2", "Failed1 difference boxed"}, b.texts("figcaption"))
		assert.Greater(t, evaluate[float64](b, `document.querySelector(".change").y.baseVal.value`), 480.0)
	})

	try("a crash", func(t *testing.T, b browser, s *fakeRun) {
		a := s.job("crash").on(pixel)
		var afterCrash string
		for _, captured := range []bool{true, false} {
			step := a.begin("aiTap", "Save")
			step.Status, step.Moves = event.Failed, []event.Move{{Label: "tap Save", Before: step.Before}}
			step.Failure = &event.Failure{Cause: event.CauseCrash, Message: "stopped", Crash: strings.Repeat("at Editor.save\n", 75)}
			if captured {
				afterCrash = a.see("Launcher").screen
				step.After = afterCrash
			}
			a.attempt.Status = event.Failed
			a.record(step)
		}
		a.end()
		b.open(s.finish().Report, "/1/1/1")
		assert.Equal(t, []string{"Before", "Failed"}, b.texts("figcaption b"))
		assert.Equal(t, afterCrash, b.framesShown()[1])
		b.press(kb.ArrowRight, "#/1/1/2")
		assert.Equal(t, []string{"Last seenbefore the step's action"}, b.texts("figcaption"), "a frame from before the tap is not called the failure")

		evaluate[bool](b, `(navigator.clipboard.writeText = async (text) => { window.copied = text }), true`)
		b.do(chromedp.Click(".failure .copy"))
		b.await(`window.copied === "at Editor.save\n".repeat(75)`)
		b.do(chromedp.KeyEvent(kb.ArrowLeft, chromedp.KeyModifiers(chromedp.ModifierShift)))
		assert.Equal(t, "#/1/1/2", evaluate[string](b, "location.hash"))
	})

	try("a goal's actions", func(t *testing.T, b browser, s *fakeRun) {
		a := s.job("form").on(pixel)
		screens := a.goal(30, 2)
		a.end()
		b.open(s.finish().Report, "")
		assert.Equal(t, []string{"2 of 31 answers replayed, the rest not: the screen has changed"}, b.texts(".replay"))
		assert.Equal(t, []string{"field 1 is empty", "field 2 is empty", "field 3 is empty", "Not replayed: the screen has changed"}, b.texts(".why")[:4])
		assert.Equal(t, []string{screens[0], screens[1], screens[30]}, b.framesShown())
		assert.Equal(t, []string{"Before", "After", "At the end"}, b.texts("figcaption b"))

		evaluate[bool](b, `document.querySelector(".facts details").open = true`)
		for action := 2; action <= 30; action++ {
			b.do(chromedp.KeyEvent("."))
			b.await(fmt.Sprintf("current.move === current.step.moves[%d]", action-1))
		}
		assert.Equal(t, screens[29:], b.framesShown())
		assert.True(t, evaluate[bool](b, `document.querySelector(".facts details").open`))
		assert.True(t, evaluate[bool](b, `document.querySelector('.moves [aria-current="true"]').getBoundingClientRect().bottom <= innerHeight + 1`))

		evaluate[bool](b, `document.querySelectorAll(".moves a")[4].focus(), true`)
		b.do(chromedp.KeyEvent(kb.Enter))
		b.await(`current.move === current.step.moves[4] && document.activeElement.matches('.moves [aria-current="true"]')`)
	})

	try("paid and replayed steps", func(t *testing.T, b browser, s *fakeRun) {
		a := s.job("mixed").on(pixel).tap("Add")
		step := a.begin("aiTap", "Save")
		step.Replay.Why = "this is a retry"
		step.Calls = []event.Exchange{{Shared: true}, {Unused: true, Cancelled: true}, {Unused: true, Error: "Post: context canceled"}}
		a.record(step).end()
		s.job("free").on(pixel).tap("Add").end()
		path := s.finish().Report
		b.open(path, "/1/1/2")
		assert.Equal(t, []string{"replayed", "1 call"}, b.texts(".shot .cost"))
		assert.Equal(t, []string{"Not replayed: this is a retry"}, b.texts(".replay"))
		assert.Equal(t, []string{"0 ms · answered by an identical call", "0 ms · asked ahead, then not needed", "0 ms · asked ahead, then not needed"}, b.texts(".facts summary .muted"))
		assert.Empty(t, b.texts(".facts .warning"))
		b.open(path, "/")
		assert.Equal(t, []string{"1 call", "replayed"}, b.texts(".cell .paid, .cell .replayed"))
	})

	try("finding one's way", func(t *testing.T, b browser, s *fakeRun) {
		s.everyOutcome()
		a := s.job("stop").on(pixel)
		step := a.begin("terminate", "the app")
		step.Before = ""
		a.record(step).end()
		path := s.finish().Report
		b.open(path, "/3/1/1")
		b.press("f", "#/3/1/2")
		assert.Equal(t, []string{""}, b.texts(".bad-link"))
		for hash, want := range map[string]string{"/2/1/99": "step 99", "/2/7/1": "attempt 7", "/42": "scenario 42"} {
			b.open(path, hash)
			assert.Equal(t, []string{"The link leads to " + want + ", which this report does not have."}, b.texts(".bad-link"))
		}
		b.open(path, "/7")
		assert.Equal(t, []string{"Not run"}, b.texts(".cause"))
		b.open(path, "/8")
		assert.Zero(t, evaluate[int](b, `document.querySelector(".step > .figures").offsetWidth`), "a step with no frame has no blank panel")

		const paper = "getComputedStyle(document.body).backgroundColor"
		b.press("t", "#/8")
		chosen := evaluate[string](b, paper)
		b.open(path, "/8")
		assert.Equal(t, chosen, evaluate[string](b, paper))
	})

	try("trends", func(t *testing.T, b browser, s *fakeRun) {
		s.job("cart").on(pixel).check("the total").end()
		b.open(s.finish().Report, "/")
		assert.Empty(t, b.texts(".trends"), "one result is no trend")
		s = newRun(t, Options{RunDir: s.options.RunDir})
		s.job("cart").on(pixel).fail("the total", wrongCount).end()
		b.open(s.finish().Report, "/")
		assert.Equal(t, []string{"passed", "failed", "paid", "paid"}, evaluate[[]string](b, `[...document.querySelectorAll(".chart rect")].map(r => r.className.baseVal)`))
		assert.Equal(t, "1 of 2", b.texts(".trends td")[0])
		assert.Equal(t, []string{"2 of 2", "first run"}, b.texts("details .trends td"))
	})

	try("390 pixels wide", func(t *testing.T, b browser, s *fakeRun) {
		s.job(strings.Repeat("a very long name ", 8)).on(pixel).tap("Add", "Editor").check("it is open").end()
		path := s.finish().Report
		b.do(chromedp.EmulateViewport(390, 800))
		b.open(path, "/")
		assert.True(t, evaluate[bool](b, `{ const cell = document.querySelector(".cell"), r = cell.getBoundingClientRect();
			cell.contains(document.elementFromPoint(r.x + 12, r.y + r.height / 2)) }`), "the result is not covered")
		b.open(path, "/1/1/1")
		const box = `document.querySelector(%q).getBoundingClientRect().%s`
		measure := func(selector, side string) float64 { return evaluate[float64](b, fmt.Sprintf(box, selector, side)) }
		assert.Less(t, measure(".step .screen", "top"), measure(".step .split", "top"))
		small := measure(".step .screen", "width")
		b.press("z", "#/1/1/1")
		assert.Greater(t, measure(".step .screen", "width"), 1.8*small)
		assert.LessOrEqual(t, evaluate[int](b, "document.documentElement.scrollWidth"), 390)
	})
}
