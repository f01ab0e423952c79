package adb_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func TestTextThatArrivesIsCheckedByTheCaretAlone(t *testing.T) {
	each(t, map[string]setup{"9": {api: 28}, "14": {api: 34}, "16": {api: 36}}, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{})
		b.replace(t, d, name, "Ada King")
		assert.Zero(t, b.sent("uiautomator"))
		assert.Empty(t, b.noticed())
	})
}

func TestAKeyboardThatTakesTheKeys(t *testing.T) {
	each(t, map[string]setup{"scrcpy": {api: 34, scrcpy: true}, "11 scrcpy": {api: 30, scrcpy: true}, "ADBKeyBoard": {api: 34, keyboard: true},
		"no other way": {api: 34}, "no other way on 9": {api: 28}}, func(t *testing.T, k setup) {
		for _, text := range []string{"hello", "ni hao ma", "ada1815"} {
			for _, appending := range []bool{false, true} {
				b, d := k.open(t, sim.Quirks{Pinyin: true}, adb.Options{FocusTimeout: briefFocus})
				b.SetField(name, "Old ")
				err := d.Type(t.Context(), adb.Typing{At: b.at(name), Text: text, Clear: !appending, Append: appending})
				if !k.scrcpy && !k.keyboard {
					assert.ErrorContains(t, err, "keyboard app", text)
					continue
				}
				require.NoError(t, err, text)
				assert.Equal(t, map[bool]string{true: "Old "}[appending]+text, b.Facts().Fields[name])
				assert.Contains(t, b.noticed(), "sent through")
				assert.False(t, b.Facts().Keyboard)
				b.leftAsFound(t, d)
			}
		}
	})
}

func TestOldTextIsNeverDeletedToTryAgain(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 30, scrcpy: true}.open(t, sim.Quirks{Pinyin: true}, adb.Options{FocusTimeout: briefFocus})
	b.SetField(name, "Old ")
	require.NoError(t, d.Tap(t.Context(), b.Center(name)))
	eventually(t, func() bool { return b.Facts().Focus == name })
	assert.ErrorContains(t, d.Type(t.Context(), adb.Typing{Text: "ni hao ma"}), "cannot be taken back")
	assert.Equal(t, "Old 字字", b.Facts().Fields[name])
}

func TestAFieldThatFiltersOrFormatsPassesWithANote(t *testing.T) {
	type c struct{ typed, held, note string }
	each(t, map[string]c{
		"formats":       {"12345678", "1234 5678", `The field holds "1234 5678".`},
		"filters":       {"1x2y", "12", `The field holds "12".`},
		"cuts":          {"123456789012345678", "1234 5678 9012 3456", `The field holds "1234 5678 9012 3456".`},
		"takes nothing": {"abc", "", "The field kept none of the text."},
	}, func(t *testing.T, c c) {
		b, d := setup{api: 34}.open(t, sim.Quirks{CardMask: true}, adb.Options{FocusTimeout: briefFocus})
		require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(card), Text: c.typed, Clear: true}))
		assert.Equal(t, c.held, b.Facts().Fields[card])
		assert.Equal(t, c.note, b.noticed())
	})
}

func TestNotesGiveNoSecretAway(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{CardMask: true}, adb.Options{KeepKeyboard: true, FocusTimeout: briefFocus})
	require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(card), Text: "77777777", Clear: true, Secret: true}))
	require.NoError(t, d.Type(t.Context(), adb.Typing{Text: "12"}))
	assert.Equal(t, "The field changed the text.\nThe field took the text as \" 12\".", b.noticed())
}

func TestLostKeysAreTypedAgainSlowly(t *testing.T) {
	each(t, map[string]bool{"replacing": true, "appending": false}, func(t *testing.T, replace bool) {
		b, d := setup{api: 34}.open(t, sim.Quirks{LoseKeys: true}, adb.Options{FocusTimeout: briefFocus})
		const digits = "123456789012345678"
		require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(card), Text: digits, Clear: replace}))
		assert.Equal(t, digits, b.Facts().Fields[card])
		assert.Contains(t, b.noticed(), "more slowly")
	})
}

func TestAFieldThatLosesKeysAtAnySpeedFails(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{LoseKeys: true}, adb.Options{FocusTimeout: briefFocus})
	b.Intercept(func(command string) sim.Fault {
		if command == "input text 2" || command == "input text 3" {
			return sim.Fault{Stdout: "\n"}
		}
		return sim.Fault{}
	})
	assert.ErrorContains(t, d.Type(t.Context(), adb.Typing{At: b.at(card), Text: "123456", Clear: true}), "loses keys")
}

func TestOldTextThatSelectAllMissesIsStillReplaced(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{FocusTimeout: briefFocus})
	b.SetField(name, "old")
	b.FailNth("input keycombination", 0, sim.Fault{Stdout: "\n"})
	b.replace(t, d, name, "new")
}

func TestTextIsNotTypedTwiceWhenTheAppMovesOn(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{})
	b.FailNth("input text", 1, sim.Fault{After: func() { b.Show(sim.Home) }})
	require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(card), Text: "123456", Clear: true}))
	assert.Equal(t, 1, b.sent("input text"))
	assert.Contains(t, b.noticed(), "not checked")
	assert.Equal(t, sim.Home, b.Facts().Screen)
}

func TestAPasswordFieldIsNamedBeforeItIsFilled(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.openOn(t, sim.SignIn)
	var hidden []string
	for _, field := range []string{"Email field", "Password field"} {
		inPassword := func() { hidden = append(hidden, field+b.Facts().Fields[field]) }
		require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(field), Text: "x", InPassword: inPassword}))
	}
	assert.Equal(t, "Password field", strings.Join(hidden, ","))
}

// Whatever the phone and its keyboard do, in a field that filters nothing a pass means the exact text, and appending loses nothing.
func TestTypingIsExactOrFails(t *testing.T) {
	each(t, map[string]uint64{"1": 1, "2": 2, "3": 3, "4": 4}, func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		sometimes := func() bool { return random.IntN(3) == 0 }
		for range 12 {
			k := setup{api: []int{23, 28, 31, 33, 34, 36}[random.IntN(6)], scrcpy: sometimes(), keyboard: sometimes()}
			quirks := sim.Quirks{Pinyin: sometimes(), LoseKeys: sometimes(), NoPaste: sometimes(), NoCopy: sometimes(), Flutter: sometimes()}
			b, d := k.open(t, quirks, adb.Options{FocusTimeout: briefFocus})
			old, text := []string{"", "Old", "1 a"}[random.IntN(3)], ""
			for range 1 + random.IntN(4) {
				text += []string{"a", "bc", "X", "1", "23", " ", ".", "é"}[random.IntN(8)]
			}
			b.SetField(card, old)
			typing, want := adb.Typing{At: b.at(card), Text: text, Clear: true}, text
			if random.IntN(2) == 0 {
				typing.Clear, typing.Append, want = false, true, old+text
			}
			err := d.Type(t.Context(), typing)
			got, about := b.Facts().Fields[card], fmt.Sprintf("%+v %+v %q %+v: %v %s", k, quirks, old, typing, err, b.noticed())
			if err == nil {
				assert.Equal(t, want, got, about)
			}
			if typing.Append {
				assert.True(t, strings.HasPrefix(got, old), about)
			}
			assert.Equal(t, sim.Profile, b.Facts().Screen, about)
		}
	})
}
