package action

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysHaveAndroidsCodes(t *testing.T) {
	for name, want := range map[string][]int{
		"Enter": {66}, "backspace": {67}, "Tab": {61}, "ESC": {111}, "Home": {3}, "End": {123}, "Back": {4}, "Delete": {112},
		"ArrowUp": {19}, "right": {22}, "a": {29}, "Z": {54}, "0": {7}, "9": {16}, "Space": {62}, "Menu": {82}, "F1": {131},
		"KEYCODE_VOLUME_UP": {24}, "Volume Down": {25}, "PageDown": {93}, "Recents": {187}, "Wakeup": {224}, "Paste": {279},
		"Refresh": {285}, "Keycode 300": {300}, "+": {81}, "Control++": {113, 81}, "Control+A": {113, 29}, "ctrl + shift + z": {113, 59, 54},
	} {
		got, err := ParseKeys(name)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestUnknownKeysAreErrors(t *testing.T) {
	for name, want := range map[string]string{
		"Entre": `did you mean "ENTER"`, "A+B": "can hold only", "Control+": "unknown key", "": "unknown key", "Keycode x": "unknown key",
	} {
		_, err := ParseKeys(name)
		assert.ErrorContains(t, err, want, name)
	}
}

func FuzzParseKeys(f *testing.F) {
	f.Add("Control+A")
	f.Add("++")
	f.Fuzz(func(t *testing.T, text string) {
		if codes, err := ParseKeys(text); err == nil {
			require.NotEmpty(t, codes)
			assert.NotContains(t, codes, 0)
		}
	})
}
