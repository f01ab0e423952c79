package label_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"droidscene/internal/label"
)

func TestLabelsThatReadTheSameAreEqual(t *testing.T) {
	for written, shown := range map[string]string{
		"Don't allow":    "DON’T ALLOW",
		"Sign in":        "\u200eSign\u200b in\u200f",
		"Wi-Fi":          "Wi‑Fi",
		`Delete "Work"?`: "Delete “\u2068Work\u2069”?",
		"Loading...":     "Loading…",
		"9:41 AM":        "9:41\u202fAM",
		"Terms of use":   " Terms\u00a0of\n use \ufffc",
		"Café":           "Cafe\u0301",
		"Straße":         "STRASSE",
		"Einstellungen":  "Ein\u00adstel\u00adlungen",
		"确定(2)":          "确定（２）",
		"❤ Like":         "❤\ufe0f Like",
		"iptal":          "İPTAL",
	} {
		assert.Equal(t, label.Fold(written), label.Fold(shown), written)
	}
}

func TestLabelsThatReadDifferentlyStayApart(t *testing.T) {
	for a, b := range map[string]string{"Sign in": "Signin", "schon": "schön", "-5": "5", "1.0": "10", "we'll": "well"} {
		assert.NotEqual(t, label.Fold(a), label.Fold(b), a)
	}
}

func FuzzFoldIgnoresInvisibleMarks(f *testing.F) {
	f.Add("Don’t", " allow")
	f.Fuzz(func(t *testing.T, a, b string) {
		a, b = string([]rune(a)), string([]rune(b))
		assert.Equal(t, label.Fold(a+b), label.Fold(a+"\u200b"+b))
	})
}
