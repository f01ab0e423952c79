package loop_test

import (
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"droidscene/event"
	"droidscene/sim"
)

func (s *session) notes() string { return strings.Join(s.lastStep().Notes, "\n") }

func TestAppendAddsAtTheEndOfTheField(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	const old = "Augusta Ada King, Countess of"
	s.Phone.SetField("Name field", old)
	s.must(call("aiInput", "the Name field", "value", " Lovelace", "mode", "append"))
	assert.Equal(t, old+" Lovelace", s.Phone.Facts().Fields["Name field"])
}

func TestTheStepNotesWhatAFieldHolds(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile, Quirks: sim.Quirks{CardMask: true}}})
	s.must(call("aiInput", "the Card number field", "value", "12345678"))
	assert.Contains(t, s.notes(), `holds "1234 5678"`)
}

func TestTypingNeedsACaretWhereTheHierarchyCannotBeRead(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile, Size: image.Pt(540, 1200), Costs: sim.Costs{Blink: 150 * time.Millisecond}}})
	s.Phone.FailNth("uiautomator", 0, sim.Fault{Stderr: "ERROR: could not get idle state.\n"})
	s.must(call("aiInput", "the Name field", "value", "Ada", "autoDismissKeyboard", false), call("aiInput", "the Name field", "value", "Bo", "autoDismissKeyboard", false))

	s.Phone.SetQuirks(sim.Quirks{LateFocus: time.Hour})
	assert.ErrorContains(t, s.fails(event.CauseStep, call("aiInput", "the Card number field", "value", "42")), "nothing was typed")
	assert.Equal(t, map[string]string{"Name field": "Bo"}, s.Phone.Facts().Fields)
}

func TestAScrollThatMovesNothingSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Costs: sim.Animated}})
	for _, c := range []struct {
		args  []any
		moves bool
	}{
		{[]any{"direction", "up"}, false}, {[]any{"scrollType", "scrollToTop"}, false}, {[]any{"distance", 20}, true}, {[]any{"scrollType", "scrollToTop"}, true},
	} {
		s.must(call("aiScroll", c.args...))
		assert.Equal(t, !c.moves, strings.Contains(s.notes(), "moved nothing"), c.args)
	}
}

func TestTheEndOfAListIsSeenBesideACounter(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: sim.Quirks{Ticker: true}}})
	s.must(call("aiScroll", "scrollType", "scrollToBottom"))
	assert.True(t, s.Phone.Facts().AtEnd)
	assert.Less(t, len(s.Phone.Facts().Strokes), 10)
}

func TestAScrollTurnsAPagerAndReachesTheEndOfAStrip(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Pager: true}}})
	s.must(call("aiScroll", "the carousel", "direction", "right"))
	assert.Equal(t, 232, s.Phone.Facts().Carousel)
	s.must(call("aiScroll", "the carousel", "scrollType", "scrollToRight"))
	assert.Equal(t, 820, s.Phone.Facts().Carousel)
}

func TestAVideoIsCalledBlackAndNotSecure(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Video: true}}})
	err := s.fails(event.CauseStep, call("aiTap", "the Map button"))
	assert.ErrorContains(t, err, "black")
	assert.NotContains(t, err.Error(), "secure")
}
