package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATypoGetsTheNearestWord(t *testing.T) {
	known := []string{"install", "uninstall", "assertVisible", "assertNotVisible", "minApi", "maxApi", "index", "deviceId", "no-cache", "name"}
	for word, want := range map[string]string{"instal": "install", "unistall": "uninstall", "assertNtoVisible": "assertNotVisible", "assertvisible": "assertVisible",
		"asertVisibel": "assertVisible", "minAPI": "minApi", "maxApl": "maxApi", "indx": "index", "devceId": "deviceId", "nocache": "no-cache", "nme": "name", "zebra": ""} {
		assert.Equal(t, want, closest(word, known), word)
	}
}

func TestASuggestionIsNeverTheOpposite(t *testing.T) {
	for word, opposite := range map[string]string{"uninstall": "install", "uninstal": "install", "install": "uninstall", "assertInvisible": "assertVisible",
		"isNotVisible": "isVisible", "assertVisible": "assertNotVisible", "minApi": "maxApi", "disabled": "enabled", "unchecked": "checked", "deselected": "selected",
		"enableAnimations": "disableAnimations", "pullFile": "pushFile", "exclude-tags": "include-tags", "Don't allow": "Allow", "Wi-Fi on": "Wi-Fi off",
		"no-report": "report", "setLocation": "getLocation", "Sign out": "Sign in", "revokePermissions": "grantPermissions"} {
		assert.Empty(t, Hint(word, []string{opposite}), word)
	}
}
