package adb_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

const (
	name  = "Name field"
	notes = "Notes field"
	card  = "Card number field"

	unicodeText = "Grüße 你好 🙂\tend\nline two"
	briefFocus  = 50 * time.Millisecond
)

// A setup is a release and the helpers at hand.
type setup struct {
	api                     int
	scrcpy, keyboard, terse bool
}

func (k setup) open(t *testing.T, quirks sim.Quirks, o adb.Options) (*testPhone, *adb.Device) {
	if k.scrcpy {
		o.Scrcpy = scrcpyFile(t, "3.3.3")
	}
	b, d := open(t, sim.PhoneOptions{API: k.api, Screen: sim.Profile, ADBKeyboard: k.keyboard, TerseIME: k.terse, Quirks: quirks}, o)
	if k.scrcpy {
		awaitScrcpy(t, d)
	}
	return b, d
}

func (b *testPhone) replace(t *testing.T, d *adb.Device, field, text string) {
	t.Helper()
	require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(field), Text: text, Clear: true}))
	require.Equal(t, text, b.Facts().Fields[field])
}

var setups = map[string]setup{"6": {api: 23}, "9 terse": {api: 28, terse: true}, "11 scrcpy": {api: 30, scrcpy: true}, "12": {api: 31}, "14": {api: 34}}

func TestASCIIArrivesAsWritten(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{})
		texts := []string{`it's "50%s" $x & $(id) ; | > /sdcard/x \n *`, "%s%%s%", " -d ", "one\ntwo", strings.Repeat("x", 49) + "%s", strings.Repeat("'", 900)}
		random := rand.New(rand.NewPCG(1, uint64(k.api)))
		for range 4 {
			text := make([]byte, 1+random.IntN(120))
			for i := range text {
				text[i] = []byte{byte(' ' + random.IntN(95)), '%', 's'}[random.IntN(3)]
			}
			texts = append(texts, string(text))
		}
		for _, text := range texts {
			b.replace(t, d, notes, text)
		}
		assert.False(t, b.Facts().Keyboard)
		assert.Equal(t, sim.Profile, b.Facts().Screen)
		b.leftAsFound(t, d)
	})
}

func TestUnicode(t *testing.T) {
	each(t, map[string]setup{"6 scrcpy": {api: 23, scrcpy: true}, "14 scrcpy": {api: 34, scrcpy: true},
		"6 ADBKeyBoard": {api: 23, keyboard: true}, "14 ADBKeyBoard": {api: 34, keyboard: true}}, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{FocusTimeout: briefFocus})
		b.SetField(notes, "old")
		b.replace(t, d, notes, unicodeText)
		b.replace(t, d, notes, strings.Repeat("漢", 5000))
		assert.Empty(t, b.Facts().Clipboard)
		assert.False(t, b.Facts().Preview)
		assert.NotContains(t, b.Facts().Settings, "secure/default_input_method", "the keyboard is put back at once")
		assert.False(t, b.Facts().Keyboard)
		assert.Empty(t, b.Box("toast"))
		assert.Empty(t, b.noticed())
		b.leftAsFound(t, d)
	})
}

func TestTextThatCannotBeTypedTouchesNothing(t *testing.T) {
	each(t, map[string]string{"no scrcpy-server": "", "an old one": "2.4"}, func(t *testing.T, version string) {
		var o adb.Options
		if version != "" {
			o.Scrcpy = scrcpyFile(t, version)
		}
		b, d := setup{api: 34}.open(t, sim.Quirks{}, o)
		err := d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "Grüße", Clear: true})
		assert.ErrorContains(t, err, "droidscene doctor --fix")
		assert.ErrorContains(t, err, "'ü'")
		assert.ErrorContains(t, err, version)

		err = d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "Grüße", Secret: true})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "ü")
		assert.Error(t, d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "a\x00b"}))
		assert.Empty(t, b.Facts().Strokes)
	})
}

func TestAFieldThatRefusesPaste(t *testing.T) {
	each(t, map[string]bool{"with ADBKeyBoard": true, "without": false}, func(t *testing.T, keyboard bool) {
		b, d := setup{api: 34, scrcpy: true, keyboard: keyboard}.open(t, sim.Quirks{NoPaste: true}, adb.Options{FocusTimeout: briefFocus})
		b.replace(t, d, notes, "plain\ntext")
		if keyboard {
			b.replace(t, d, notes, unicodeText)
		} else {
			assert.ErrorContains(t, d.Type(t.Context(), adb.Typing{At: b.at(notes), Text: unicodeText, Clear: true}), "refuses pasted text")
		}
		assert.Empty(t, b.Facts().Clipboard)
	})
}

func TestReplacingClearsBothSidesOfTheCaret(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{})
		for _, old := range []string{strings.Repeat("x", 5000), strings.Repeat("a line\n\n", 100)} {
			b.SetField(notes, old)
			require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(notes), KeepKeyboard: new(true)}))
			if b.Facts().Caret == len(old) {
				require.NoError(t, d.Press(t.Context(), []int{21}, 400))
			}
			require.NoError(t, d.Type(t.Context(), adb.Typing{Text: "new", Clear: true}))
			require.Equal(t, "new", b.Facts().Fields[notes])
		}
		b.replace(t, d, notes, "")
	})
}

func TestAnEmptyFieldNeedsNoViewDumpAndNoBackspace(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 28}.open(t, sim.Quirks{}, adb.Options{})
	b.replace(t, d, name, "Ada")
	assert.Zero(t, b.sent("uiautomator"))
	assert.NotContains(t, b.Facts().Keys, 67)
}

func TestSelectAllFallsBackOnUnknownCommand(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{})
	b.SetField(name, "old")
	b.FailNth("input keycombination", 0, sim.Fault{Stdout: "Unknown command: keycombination\n"})
	b.replace(t, d, name, "new")
}

func TestTypingWaitsForTheTappedFieldToTakeTheFocus(t *testing.T) {
	each(t, map[string]setup{"the served view tells": {api: 34}, "only the caret tells": {api: 34, terse: true}}, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{LateFocus: 100 * time.Millisecond}, adb.Options{KeepKeyboard: true, FocusTimeout: testTimeout})
		b.replace(t, d, name, "Ada")
		require.True(t, b.Facts().Keyboard)
		typing := adb.Typing{At: b.at(card), Text: "42", Clear: true}
		if k.terse {
			typing.Focused = func(context.Context) (bool, error) { return b.Facts().Focus == card, nil }
		}
		require.NoError(t, d.Type(t.Context(), typing))
		assert.Equal(t, map[string]string{name: "Ada", card: "42"}, b.Facts().Fields)
	})
}

func TestAFieldThatAlreadyHasTheFocus(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{KeepKeyboard: true, FocusTimeout: briefFocus})
	b.replace(t, d, name, "Ada")
	require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "Bo", Clear: true}))
	require.NoError(t, d.Type(t.Context(), adb.Typing{Text: "b", Sequential: true}))
	assert.Equal(t, "Bob", b.Facts().Fields[name])
}

func TestNothingIsTypedWithoutASignFromThisField(t *testing.T) {
	each(t, map[string]sim.Quirks{"stayed in another field": {}, "nothing shows": {Ticker: true}}, func(t *testing.T, quirks sim.Quirks) {
		b, d := setup{api: 34}.open(t, quirks, adb.Options{FocusTimeout: briefFocus})
		b.replace(t, d, name, "Ada")
		quirks.LateFocus = time.Hour
		b.SetQuirks(quirks)
		typing := adb.Typing{At: b.at(card), Text: "42", Clear: true, Focused: func(context.Context) (bool, error) { return false, nil }}
		assert.ErrorContains(t, d.Type(t.Context(), typing), strings.ReplaceAll(t.Name()[strings.LastIndex(t.Name(), "/")+1:], "_", " "))
		assert.Equal(t, map[string]string{name: "Ada"}, b.Facts().Fields)
	})
}

func TestACaretIsASignThatNeedsNoHierarchy(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{Ticker: true}, adb.Options{KeepKeyboard: true, FocusTimeout: testTimeout})
	b.replace(t, d, name, "Ada")
	require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "Bo", Clear: true, Focused: func(context.Context) (bool, error) { return true, nil }}))
	assert.Equal(t, "Bo", b.Facts().Fields[name])
}

func TestFlutterFields(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34, scrcpy: true}.open(t, sim.Quirks{Flutter: true}, adb.Options{KeepKeyboard: true, FocusTimeout: testTimeout})
	b.replace(t, d, name, "Zoë")
	b.replace(t, d, card, "42")
	assert.Zero(t, b.sent("uiautomator"))
}

func TestControlVFollowsAnIgnoredPasteKey(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34, scrcpy: true}.open(t, sim.Quirks{}, adb.Options{FocusTimeout: briefFocus})
	b.FailNth("scrcpy key down 279", 0, sim.Fault{Exit: 1})
	b.replace(t, d, name, "Zoë")
}

func TestAClipboardThatKeepsItsOldTextIsNotPasted(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34, scrcpy: true}.open(t, sim.Quirks{}, adb.Options{})
	b.replace(t, d, name, "private")
	require.NoError(t, d.Press(t.Context(), []int{113, 29}, 1))
	require.NoError(t, d.Press(t.Context(), []int{113, 31}, 1))
	require.Equal(t, "private", b.Facts().Clipboard)
	b.SetQuirks(sim.Quirks{NoCopy: true})
	assert.ErrorContains(t, d.Type(t.Context(), adb.Typing{At: b.at(notes), Text: "Größe", Clear: true}), "clipboard did not take the text")
	assert.Empty(t, b.Facts().Fields[notes])
}

func TestAppendAddsAtTheEnd(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{})
		old := strings.Repeat("a line that is long enough to tap in\n", 60) + "last"
		b.SetField(notes, old)
		require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at(notes), Text: " word", Append: true}))
		assert.Equal(t, old+" word", b.Facts().Fields[notes])
	})
}

func TestTypingIntoWhatIsNoFieldFails(t *testing.T) {
	each(t, map[string]setup{"full": {api: 34}, "terse": {api: 34, terse: true}}, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{}, adb.Options{FocusTimeout: briefFocus})
		err := d.Type(t.Context(), adb.Typing{At: b.at("Newsletter switch"), Text: "x", Clear: true})
		assert.ErrorContains(t, err, "no text field took the focus")
		assert.Zero(t, b.sent("input text"))
	})
}

func TestHidingTheKeyboardNeverClosesADialog(t *testing.T) {
	type c struct {
		quirks  sim.Quirks
		options adb.Options
		keys    []int
	}
	each(t, map[string]c{
		"back":              {keys: []int{4}},
		"escape on request": {sim.Quirks{EscHides: true}, adb.Options{EscapeFirst: true}, []int{111}},
		"no keyboard":       {quirks: sim.Quirks{NoKeyboard: true}},
		"kept":              {options: adb.Options{KeepKeyboard: true}},
	}, func(t *testing.T, c c) {
		b, d := setup{api: 34}.open(t, c.quirks, c.options)
		require.NoError(t, d.Tap(t.Context(), b.Center("Promo code button")))
		require.NoError(t, d.Type(t.Context(), adb.Typing{At: b.at("Code field"), Text: "SUN"}))
		facts := b.Facts()
		assert.Equal(t, "promo", facts.Dialog)
		assert.Equal(t, "SUN", facts.Fields["Code field"])
		assert.Equal(t, c.keys, meaningful(facts.Keys))
	})
}

// meaningful leaves out the key that keeps the screen awake.
func meaningful(keys []int) (kept []int) {
	for _, key := range keys {
		if key != 0 {
			kept = append(kept, key)
		}
	}
	return kept
}

func TestASecretStaysOutOfErrors(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{})
	b.Intercept(func(command string) sim.Fault {
		if strings.HasPrefix(command, "input text") {
			return sim.Fault{Stderr: "Error: cannot " + command}
		}
		return sim.Fault{}
	})
	err := d.Type(t.Context(), adb.Typing{At: b.at(name), Text: "hunter2", Secret: true})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestTheKeyboardIsPutBackAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34, keyboard: true}.open(t, sim.Quirks{}, adb.Options{FocusTimeout: briefFocus})
	ctx, interrupt := context.WithCancel(t.Context())
	b.FailNth("am broadcast", 1, sim.Fault{After: interrupt})
	assert.ErrorIs(t, d.Type(ctx, adb.Typing{At: b.at(name), Text: "你好"}), context.Canceled)
	eventually(t, func() bool { return b.Facts().Running == 0 })
	b.leftAsFound(t, d)
}
