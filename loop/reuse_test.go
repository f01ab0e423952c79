package loop

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
)

// shop is an app in which one line of each page differs from run to run.
func shop(run int, total string) app {
	live := widget{text: fmt.Sprint(120+37*run, " shopping"), y: 740}
	return app{
		"start": {title("Welcome"), live, {kind: button, text: "Enter", y: 220, to: "list"}},
		"list":  {title("Catalogue"), live, {text: "Kettle", y: 160}, {kind: button, text: "Cart", x: 200, y: 420, to: "cart"}},
		"cart":  {title("Your cart"), live, {text: total, y: 500}, {kind: button, text: "Pay", y: 600, to: "done"}},
		"done":  {title("Order placed"), live},
	}
}

// habits is written as people write: a goal for each touch, and a sleep after it.
var habits = []action.Call{
	step("sleep", 2000), step("ai", "press Enter"), step("sleep", 2000), step("aiWaitFor", "shows Catalogue"),
	step("aiTap", "Cart"), step("sleep", 3000), step("aiAssert", "shows Total 17"),
	step("ai", "press Pay"), step("sleep", 2000), step("aiAssert", "shows Order placed"),
}

func TestALiveAppReplaysFromTheThirdRunAndThenWritesNothing(t *testing.T) {
	t.Parallel()
	how := caching()
	var runs []outcome
	var writes []int
	for n := range 5 {
		runs, writes = append(runs, how.run(t, shop(n, "Total 17"), habits...)), append(writes, how.store.writes)
		require.NoError(t, runs[n].err)
	}
	assert.LessOrEqual(t, runs[1].took, runs[0].took)
	assert.Zero(t, runs[2].calls+runs[3].calls+runs[4].calls)
	assert.Equal(t, []int{1, 2, 2, 2, 2}, writes)
	assert.Equal(t, event.CauseAssertion, how.run(t, shop(9, "Total 18"), habits...).cause())
}

func TestNoCallWaitsForWhatItDoesNotDependOn(t *testing.T) {
	t.Parallel()
	const think = 3 * second
	got := thinking(think).run(t, shop(0, "Total 17"), habits...)
	require.NoError(t, got.err)
	assert.Equal(t, 8, got.calls, "none is wasted")
	// There are four screens, and each costs one answer's time.
	assert.Less(t, got.took, 4*(think+second))
}

func TestASleepIsKeptUnlessItMayBeShortened(t *testing.T) {
	t.Parallel()
	pages := shop(0, "Total 17")
	how := recordedOn(t, habits, pages)
	whole := how.run(t, pages, habits...)
	assert.GreaterOrEqual(t, whole.took, 9*second)
	how.options.ShortenSleeps = true
	short := how.run(t, pages, habits...)
	require.NoError(t, short.err)
	assert.Less(t, short.took, whole.took*3/4)
	assert.Equal(t, whole.taps, short.taps)
}

func TestASleepAfterAWaitRunsFromWhenTheWaitEnded(t *testing.T) {
	t.Parallel()
	got := thinking(0).run(t, saving(widget{text: "Ready", y: 300, from: 8 * second}), tapSave, step("aiWaitFor", "shows Ready"), step("sleep", 3000), step("sleep", 1000))
	require.NoError(t, got.err)
	assert.Greater(t, got.took, 12*second)
}

func TestOneMisreadingIsNotKept(t *testing.T) {
	t.Parallel()
	how, check := trial{model: virtualModel{misreads: true}, store: &memoryStore{}}, step("aiAssert", "shows Bob")
	require.NoError(t, how.run(t, saving(), tapSave, check).err)
	how.model.misreads = false
	assert.Equal(t, event.CauseAssertion, how.run(t, saving(), tapSave, check).cause())
}

func TestATapIsRepeatedOnlyIfReplayOutranTheApp(t *testing.T) {
	t.Parallel()
	paying := func(pay widget) app {
		pay.kind, pay.text, pay.y, pay.to = button, "Pay", 400, "paid"
		pages := saving(pay)
		pages["paid"] = []widget{title("Paid")}
		return pages
	}
	calls := []action.Call{tapSave, step("aiTap", "Pay"), step("aiWaitFor", "shows Paid")}
	for want, pay := range map[[3]int]widget{{2, 3, 2}: {deaf: 1500 * ms}, {2, 2, 2}: {after: 3500 * ms}} {
		how := caching()
		for run, taps := range want {
			got := how.run(t, paying(pay), calls...)
			require.NoError(t, got.err)
			assert.Len(t, got.taps, taps, "run %d of %+v", run+1, pay)
		}
	}
}

func TestReplayOnlyAsksNothingAndNeverGuesses(t *testing.T) {
	t.Parallel()
	calls := []action.Call{tapSave, step("aiAssert", "shows Ada")}
	how := recordedOn(t, calls, saving())
	how.options.ReplayOnly = true
	slower := saving()
	slower["saved"] = []widget{title("Profile"), {text: "Ada", y: 100, from: 3 * second}}
	for want, pages := range map[event.Cause]app{"": slower, event.CauseNotReplayed: saving(widget{text: "New", y: 500})} {
		got := how.run(t, pages, calls...)
		assert.Equal(t, want, got.cause(), got.err)
		assert.Zero(t, got.calls)
	}
}

func TestAnIdleScreenIsWatchedLightly(t *testing.T) {
	t.Parallel()
	got := thinking(0).run(t, saving(), tapSave, step("sleep", float64(time.Minute/ms)))
	assert.Less(t, got.captures, 70)
}

func caching() trial { return trial{model: virtualModel{think: 2 * second}, store: &memoryStore{}} }

func slowPage(run int, at time.Duration) app {
	return saving(widget{text: "Loading", y: 300, until: at}, widget{text: "Ready", y: 200, from: at},
		widget{text: fmt.Sprint("Order ", 120+37*run), y: 740, from: at}, widget{kind: button, text: "Next", y: 500, from: at})
}

func TestAnAbsenceHealsAfterARedesign(t *testing.T) {
	t.Parallel()
	calls := []action.Call{tapSave, step("aiAssert", "lacks Error")}
	how := recordedOn(t, calls, saving())
	var asked []int
	for range 6 {
		asked = append(asked, how.run(t, saving(widget{text: "New row", y: 400}), calls...).calls)
	}
	assert.Zero(t, asked[5], "calls per run: %v", asked)
}

func TestAnchorsDoNotMakeAnAbsenceReplayable(t *testing.T) {
	t.Parallel()
	// The model gives a box for a statement of absence, as small ones do.
	page := func(name, line string) app {
		return saving(widget{text: "Account", name: name, y: 160}, widget{text: line, y: 600})
	}
	calls := []action.Call{tapSave, step("aiAssert", "shows no error")}
	atBroken := page("", "Error 503")
	require.Error(t, thinking(0).run(t, atBroken, calls...).err)
	how := recordedOn(t, calls, page("shows no error", "Saved 1201"), page("shows no error", "Saved 1317"))
	got := how.run(t, atBroken, calls...)
	assert.Equal(t, event.CauseAssertion, got.cause(), "%d calls", got.calls)
}

func TestASecondRunIsNoSlower(t *testing.T) {
	t.Parallel()
	how, calls := caching(), []action.Call{tapSave, step("aiWaitFor", "shows Ready")}
	first, again := how.run(t, slowPage(0, 11*second), calls...), how.run(t, slowPage(1, 3*second), calls...)
	plain := thinking(2*second).run(t, slowPage(1, 3*second), calls...)
	assert.LessOrEqual(t, again.took, plain.took, "first %v", first.took)
}

func TestOneSlowRecordingIsForgotten(t *testing.T) {
	t.Parallel()
	how, calls := caching(), []action.Call{tapSave, step("aiWaitFor", "shows Ready"), step("aiTap", "Next")}
	require.NoError(t, how.run(t, slowPage(0, 11*second), calls...).err)
	var took []time.Duration
	for n := 1; n < 6; n++ {
		took = append(took, how.run(t, slowPage(n, second), calls...).took)
	}
	assert.LessOrEqual(t, took[4], thinking(2*second).run(t, slowPage(9, second), calls...).took, "%v", took)
}

func TestAReplayDoesNotOutwaitItsTarget(t *testing.T) {
	t.Parallel()
	undo := func(run int, at time.Duration) app {
		return saving(widget{text: fmt.Sprint(120+37*run, " mails"), y: 160}, widget{kind: button, text: "Undo", y: 700, from: at, until: at + 4*second})
	}
	calls := []action.Call{tapSave, step("aiTap", "Undo")}
	how := trial{model: virtualModel{think: second}, store: &memoryStore{}}
	require.NoError(t, how.run(t, undo(0, 3500*ms), calls...).err)
	require.NoError(t, thinking(second).run(t, undo(1, 0), calls...).err)
	assert.NoError(t, how.run(t, undo(1, 0), calls...).err)
}

func TestOneAssertionOnSeveralPages(t *testing.T) {
	t.Parallel()
	how, check := caching(), step("aiAssert", "lacks Error")
	calls := []action.Call{step("aiTap", "Enter"), check, step("aiTap", "Cart"), check, step("aiTap", "Pay"), check}
	var asked, writes []int
	for n := range 6 {
		pages := shop(0, "Total 17")
		pages["list"] = shop(n, "")["list"] // only this page is live
		asked, writes = append(asked, how.run(t, pages, calls...).calls), append(writes, how.store.writes)
	}
	assert.Equal(t, writes[3], writes[5])
	assert.LessOrEqual(t, asked[5], 1)
}

func TestAReplayDoesNotTapABusyButton(t *testing.T) {
	t.Parallel()
	// Run 1 had a model's time between the taps. The button is greyed for 1.5 s.
	pages := app{
		"start": {title("One"), {kind: button, text: "Next", y: 600, to: "busy"}},
		"busy":  {title("One"), {text: "Saving", x: 150, y: 610, until: 1500 * ms}, {kind: button, text: "Next", y: 600, until: 1500 * ms}, {text: "Page two", y: 200, from: 1500 * ms}, {kind: button, text: "Next", y: 600, from: 1500 * ms, to: "end"}},
		"end":   {title("End")},
	}
	atAnySpeed(t, "", pages, pages, step("aiTap", "Next"), step("aiTap", "Next"), step("aiAssert", "shows End"))
}
