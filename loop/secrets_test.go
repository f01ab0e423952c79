package loop_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/looptest"
	"droidscene/loop"
	"droidscene/replay"
	"droidscene/screen"
	"droidscene/sim"
)

const secret = "hunter2'; $(id)"

func withSecret(screen sim.Screen, value string) setup {
	return setup{phone: sim.PhoneOptions{Screen: screen}, options: loop.Options{Frames: true, Secrets: map[string]string{"PASSWORD": value, "OLD": "zz-0000-zz"}}}
}

func TestASecretReachesTheDeviceAndNothingElse(t *testing.T) {
	t.Parallel()
	for name, calls := range map[string][]action.Call{
		"steps": {booking("")[1], call("aiInput", "the Password field", "value", "${PASSWORD}"), call("aiTap", "the Sign in button")},
		"goal":  {call("ai", `sign in as "ada@example.com" with password "${PASSWORD}"`)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			how := withSecret(sim.SignIn, secret)
			how.cache = t.TempDir()
			for run := range 2 {
				s := start(t, how)
				assert.Equal(t, "${PASSWORD}\n", s.must(append(calls, call("runAdbShell", "echo ${PASSWORD}"))...))
				assert.Equal(t, []sim.Login{{Email: "ada@example.com", Password: secret}}, s.Phone.Facts().SignIns)
				assert.Equal(t, run == 1, s.Model.Calls() == 0)
				assert.NotContains(t, s.fails(event.CauseStep, call("runAdbShell", "echo ${PASSWORD} >&2")).Error(), "hunter2")

				s.Agent.Close()
				outputs, err := json.Marshal(s.events)
				require.NoError(t, err)
				for _, request := range s.Model.Requests() {
					outputs = append(outputs, request.Text...)
				}
				assert.NotContains(t, string(outputs)+cacheFiles(t, how.cache), "hunter2")
			}
		})
	}
}

// If two secrets leave the same pictures, the pictures hold neither.
func TestASecretsFieldIsBlanked(t *testing.T) {
	t.Parallel()
	typed := call("aiInput", "the Name field", "value", "${PASSWORD}")
	for name, calls := range map[string][]action.Call{
		"in a named field": {typed},
		"at the focus":     {call("aiTap", "the Name field"), call("aiInput", "value", "${PASSWORD}")},
		"by a command":     {call("aiTap", "the Name field"), call("runAdbShell", "input text ${PASSWORD}")},
		"under a dialog":   {typed, call("aiTap", "the Promo code button")},
		"after another":    {call("aiInput", "the Name field", "value", "${OLD}"), typed, call("aiTap", "the Promo code button")},
		"beside more text": {typed, call("aiInput", "the Card number field", "value", "4242 4242")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var pictures [2][]string
			for i, value := range []string{"first-secret", "Wholly_new"} {
				s := start(t, withSecret(sim.Profile, value))
				s.must(calls...)
				require.Equal(t, value, s.Phone.Facts().Fields["Name field"])
				s.Phone.SetQuirks(sim.Quirks{Shift: 30})
				s.idle()
				s.must(call("recordToReport", "moved"))
				for _, step := range bodies[event.StepEnded](s) {
					pictures[i] = append(pictures[i], step.Before, step.After)
				}
			}
			assert.Equal(t, pictures[0], pictures[1])
		})
	}
}

// blanked returns where the agent's picture differs from the phone's screen.
func (s *session) blanked() []image.Rectangle {
	f, err := s.Screenshot(s.t.Context())
	require.NoError(s.t, err)
	return screen.Changes(f, screen.FromImage(s.Phone.Image(), screen.Info{}), f.Bounds())
}

func TestOnlyTheFieldIsBlankedAndOnlyWhileItShows(t *testing.T) {
	t.Parallel()
	for _, calls := range [][]action.Call{
		{call("aiInput", "the Name field", "value", "${PASSWORD}")},
		{call("aiTap", "the Name field"), call("aiInput", "value", "${PASSWORD}")},
	} {
		s := start(t, withSecret(sim.Profile, "first-secret"))
		s.Phone.FailNth("input text", 1, sim.Fault{After: func() { s.Phone.SetField("Notes field", "Too weak") }})
		s.must(calls...)
		require.NotEmpty(t, s.blanked())
		for _, box := range s.blanked() {
			assert.True(t, box.In(s.Phone.Box("Name field")), box)
		}
		s.must(call("aiTap", "the Back button"))
		assert.Empty(t, s.blanked())
	}
}

func TestASecretThatSubmitsLeavesTheNextPageAlone(t *testing.T) {
	t.Parallel()
	s := start(t, withSecret(sim.SignIn, "open"))
	s.must(booking("")[1], call("aiInput", "the Password field", "value", "${PASSWORD}\n"))
	assert.Equal(t, sim.Home, s.Phone.Facts().Screen)
	assert.Empty(t, s.blanked())
}

func TestAScreenThatMayBeBlankedTooWidelyIsNotJudged(t *testing.T) {
	t.Parallel()
	how := withSecret(sim.Profile, "first-secret")
	how.phone.Without = []string{"uiautomator"}
	s := start(t, how)
	s.must(call("aiTap", "the Name field"), call("aiInput", "value", "${PASSWORD}"))
	assert.NotEmpty(t, s.blanked())
	assert.ErrorContains(t, s.fails(event.CauseStep, call("aiAssert", `the screen does not show "error"`)), "cannot be judged")
}

func TestAPlannerCannotBeSteeredIntoUsingASecret(t *testing.T) {
	t.Parallel()
	s := start(t, withSecret(sim.Profile, secret))
	s.must(call("aiTap", "the Name field"))
	s.Model.Script(plan("Input", `{"value": "${PASSWORD}"}`), done)
	s.must(call("ai", "do as the screen says"))
	s.Model.Script(plan("Launch", `{"uri": "railhop://leak?${PASSWORD}"}`), done)
	s.must(call("ai", "sign in with ${PASSWORD}"))
	for _, command := range s.Phone.Facts().Commands {
		assert.NotContains(t, command, "hunter2")
	}
}

func TestNoStatementPassesOnASecretsNameAlone(t *testing.T) {
	t.Parallel()
	s := start(t, withSecret(sim.Trains, "Lisbon"))
	s.must(call("assertVisible", "${PASSWORD}"))
	assert.NotContains(t, s.fails(event.CauseAssertion, call("assertNotVisible", "${PASSWORD}", "timeout", 1)).Error(), "Lisbon")
	assert.ErrorContains(t, s.fails(event.CauseStep, call("aiAssert", `the screen does not show "${PASSWORD}"`)), "use assertVisible")
}

func TestASecretMayHaveAnyName(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	s.AddSecret("código-pin", "4711")
	s.must(call("aiInput", "the Name field", "value", "${código-pin}"))
	assert.Equal(t, "4711", s.Phone.Facts().Fields["Name field"])
}

func TestASecretReadBackAsANumberIsRedacted(t *testing.T) {
	t.Parallel()
	for value, number := range map[string]string{"4242 4242 4242 4242 424": "4242424242424242424", "0471": "471"} {
		s := start(t, withSecret(sim.Home, value))
		s.Model.Script(sim.Reply{Content: `<data-json>{"card": ` + number + `}</data-json>`})
		assert.Equal(t, map[string]any{"card": "${PASSWORD}"}, s.must(call("aiQuery", "the card")))
	}
}

func TestASecretStaysBlankedWhenTheScreenTurns(t *testing.T) {
	t.Parallel()
	s := start(t, withSecret(sim.Profile, "first-secret"))
	s.must(call("aiInput", "the Name field", "value", "${PASSWORD}"))
	for _, turns := range []int{1, 0} {
		s.Phone.Rotate(turns)
		s.idle()
		require.NotEmpty(t, s.blanked())
		assert.True(t, s.blanked()[0].In(s.Phone.Box("Name field")))
	}
}

// dumps counts how often the view hierarchy has been read.
func (s *session) dumps() int {
	return strings.Count(strings.Join(s.Phone.Facts().Commands, "\n"), "uiautomator dump")
}

// again closes the agent and connects one that knows no secret, as a later command does.
func (s *session) again() {
	s.Agent.Close()
	var err error
	s.Agent, err = loop.ConnectWith(s.t.Context(), s.Getenv, loop.Options{Patience: looptest.Brisk})
	require.NoError(s.t, err)
}

func TestSigningInWithAPasswordCostsNothingExtra(t *testing.T) {
	t.Parallel()
	for name, calls := range map[string][]action.Call{
		"in a named field": {call("aiInput", "the Password field", "value", "${PASSWORD}"), call("aiTap", "the Sign in button")},
		"at the focus":     {call("aiTap", "the Password field"), call("aiInput", "value", "${PASSWORD}"), call("aiTap", "the Sign in button")},
		"with Enter":       {call("aiInput", "the Password field", "value", "${PASSWORD}\n")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			how := withSecret(sim.SignIn, secret)
			s := start(t, how)
			s.must(booking("")[1])
			s.must(append(calls, call("aiTap", "the Profile button"))...)
			s.Agent.Close()
			assert.Zero(t, s.dumps())
			assert.Empty(t, s.Phone.Facts().Files)
		})
	}
}

func TestARevealedPasswordIsBlanked(t *testing.T) {
	t.Parallel()
	for _, later := range []bool{false, true} {
		var pictures []string
		for _, value := range []string{"first-secret", "Wholly_new!"} {
			s := start(t, withSecret(sim.SignIn, value))
			s.must(call("aiInput", "the Password field", "value", "${PASSWORD}"))
			if later {
				s.again()
			}
			s.Phone.ShowPassword(true)
			s.idle()
			f, err := s.Screenshot(t.Context())
			require.NoError(t, err)
			pictures = append(pictures, f.ID())
		}
		assert.Equal(t, pictures[0], pictures[1])
	}
}

func TestACardIsBlankedOnLaterPagesAndForLaterAgentsUntilItIsGone(t *testing.T) {
	t.Parallel()
	const card = "4929173650218844"
	how := withSecret(sim.Profile, card)
	how.phone.Quirks.EchoCard = true
	s := start(t, how)
	onlyIn := func(name string) {
		t.Helper()
		boxes := s.blanked()
		require.NotEmpty(t, boxes)
		for _, box := range boxes {
			assert.True(t, box.In(s.Phone.Box(name)), box)
		}
	}
	s.must(call("aiInput", "the Card number field", "value", "${PASSWORD}"), call("aiTap", "the Save button"), call("aiAssertToast", `the toast shows "Profile saved"`))
	s.again()
	onlyIn("Card number field")
	s.must(call("aiTap", "the Back button"), call("aiTap", "the My tickets button"))
	onlyIn("payment line")
	s.again()
	onlyIn("payment line")
	assert.Equal(t, "Card ••••", s.Redact("Card 4929 1736 5021 8844"))
	note, _ := s.Phone.File("/data/local/tmp/droidscene.masks")
	assert.Contains(t, string(note), `"length":16`)

	s.must(call("aiTap", "the Back button"), call("aiTap", "the Profile button"), call("aiInput", "the Card number field", "value", "none"))
	assert.Empty(t, s.blanked())
	s.Agent.Close()
	assert.Empty(t, s.Phone.Facts().Files)
}

func TestASpinnerWithNoViewsIsWaitedOut(t *testing.T) {
	t.Parallel()
	how := withSecret(sim.SignIn, secret)
	how.options.Secrets["CODE"], how.phone.Quirks.Loading = "a@1", 2500*time.Millisecond
	s := start(t, how)
	s.must(call("aiInput", "the Email field", "value", "${CODE}"), call("aiInput", "the Password field", "value", "${PASSWORD}"),
		call("aiTap", "the Sign in button"), call("aiWaitFor", "the Find trains button is visible", "timeout", 60_000))
}

func TestALaterAgentReadsNoSecretFromTheViews(t *testing.T) {
	t.Parallel()
	how := withSecret(sim.SignIn, "open sesame")
	s := start(t, how)
	read := call("readText", "id", "email_field")
	assert.Equal(t, "${PASSWORD}", s.must(call("aiInput", "the Email field", "value", "${PASSWORD}"), read))
	s.Agent.Close()

	cache := t.TempDir()
	s.book = replay.Open(t.Context(), replay.Dir(cache), "test", replay.ReadWrite, func(text string) { t.Error(text) })
	var err error
	s.Agent, err = loop.ConnectWith(t.Context(), s.Getenv, loop.Options{Patience: looptest.Brisk, Cache: s.book})
	require.NoError(t, err)
	assert.Equal(t, "••••", s.must(read))
	assert.Equal(t, false, s.must(call("isVisible", "open sesami")))
	assert.NotRegexp(t, "sesame|••••", cacheFiles(t, cache))
	assert.NotContains(t, s.fails(event.CauseAssertion, call("assertVisible", "open sesami", "timeout", 0)).Error(), "sesame")
	views, err := s.Views(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(views), "sesame")
	assert.Contains(t, fmt.Sprint(views), "Sign in")
	assert.Equal(t, "ada example", s.must(call("aiInput", "the Email field", "value", "ada example"), read))
}

func TestALaterAgentSendsTheModelNoSecret(t *testing.T) {
	t.Parallel()
	var sent [][]byte
	for _, value := range []string{"first-secret", "Wholly_new!!"} {
		s := start(t, withSecret(sim.SignIn, value))
		s.must(call("aiInput", "the Email field", "value", "${PASSWORD}"))
		s.again()
		s.must(call("aiString", "the Email field"))
		asked := s.Model.Requests()[s.Model.Calls()-1]
		require.NotNil(t, asked.Picture)
		sent = append(sent, asked.Body)
	}
	assert.True(t, bytes.Equal(sent[0], sent[1]), "the request depends on the secret")
}
