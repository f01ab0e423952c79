package action

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBindConvertsTextAndSuppliesDefaults(t *testing.T) {
	call, err := New("aiInput", Args{"prompt": " the code ", "value": "0123", "autoDismissKeyboard": "False", "keyboardTypeDelay": "0.5s"})
	require.NoError(t, err)
	assert.Equal(t, "the code", call.Prompt("locate").Text)
	assert.Equal(t, "0123", call.Text("value"))
	assert.Equal(t, "replace", call.Text("mode"))
	assert.False(t, call.Flag("autoDismissKeyboard"))
	assert.Equal(t, 500*time.Millisecond, call.Duration("keyboardTypeDelay"))
	assert.Equal(t, `aiInput the code, value "0123"`, call.String())
}

func TestBindSaysWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		step string
		args Args
		want string
	}{
		{"aiTpa", nil, `unknown step "aiTpa"; did you mean "aiTap"?`},
		{"aiTap", nil, `"locate" is missing`},
		{"aiTap", Args{"locate": " "}, "is empty"},
		{"aiTap", Args{"locate": "a", "prompt": "b"}, "keep one"},
		{"aiScroll", Args{"direction": "dwon"}, `did you mean "down"?`},
		{"aiScroll", Args{"distance": -1.0}, "must be a number from 0"},
		{"aiScroll", Args{"distance": "NaN"}, "must be a number from 0"},
		{"aiScroll", Args{"distanse": 5}, `did you mean "distance"?`},
		{"aiInput", Args{"locate": "a"}, `"value" is missing`},
		{"aiInput", Args{"value": []any{"a"}}, "single value"},
		{"Swipe", Args{"repeat": 1.5, "direction": "up"}, "whole number"},
		{"Swipe", nil, `needs an "end" or a "direction"`},
		{"aiKeyboardPress", Args{"keyName": "Entr"}, "unknown key"},
		{"sleep", Args{"timeMs": "soon"}, "milliseconds"},
	} {
		_, err := New(c.step, c.args)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTheTableIsConsistent(t *testing.T) {
	spellings := map[string]*Def{}
	for _, def := range Builtin {
		for _, spelling := range append([]string{def.Name}, def.Aliases...) {
			if other := spellings[spelling]; other != nil {
				assert.Same(t, other, def, "%s names two steps", spelling)
			}
			spellings[spelling] = def
		}
		if def.Main != "" {
			assert.Contains(t, def.ParamNames(), def.Main)
		}
		for _, p := range def.Params {
			assert.NotEmpty(t, p.Help, "%s %s", def.Name, p.Name)
			if p.Default != nil {
				converted, err := p.Convert(p.Default)
				require.NoError(t, err)
				assert.Equal(t, p.Default, converted, "%s %s", def.Name, p.Name)
			}
		}
	}
}

// What Bind accepts, it accepts again after a trip through JSON, as recorded plans need.
func FuzzBind(f *testing.F) {
	f.Add("Scroll", `{"distance": "20", "scrollType": "untilTop", "locate": {"prompt": "a", "images": [{"url": "b"}]}}`)
	f.Add("aiQuery", `{"demand": {"a": "b"}}`)
	f.Fuzz(func(t *testing.T, step, text string) {
		var args, stored Args
		if json.Unmarshal([]byte(text), &args) != nil {
			return
		}
		call, err := New(step, args)
		if err != nil {
			return
		}
		encoded, err := json.Marshal(call.Args)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, &stored))
		again, err := New(step, stored)
		require.NoError(t, err)
		assert.Equal(t, call.String(), again.String())
	})
}
