package text

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"droidscene/event"
)

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"Grüße 你好 👩‍💻\tok\r\nstd::string": "Grüße 你好 👩‍💻\tok\nstd::string",
		"a\x1b[31m\rb\u202e\xff":          `a\x1b[31m\rb\u202e` + "\ufffd",
		"x\n \u00a0::add-mask::y":         "x\n \u00a0: :add-mask::y",
		"a ##[error] ##vso[task]":         `a ##\[error] ##vso\[task]`,
	} {
		assert.Equal(t, want, Clean(in))
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"", ":::x", "\u0085::x", "###[[", "..", "\xff", "\xff.\xff", "../a\\b", "a\u2028::b", strings.Repeat("é", 99) + "."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for line := range strings.SplitSeq(Clean(s)+"\n"+Line(s, 9), "\n") {
			assert.True(t, utf8.ValidString(line))
			assert.False(t, strings.ContainsFunc(strings.ReplaceAll(line, "\t", ""), IsControl))
			assert.False(t, strings.HasPrefix(strings.TrimSpace(line), "::"))
			assert.NotContains(t, line, "##[")
		}
		name := FileName(s)
		assert.Equal(t, name, filepath.Base(name))
		assert.NotContains(t, []string{".", ".."}, name)
	})
}

func TestNumbers(t *testing.T) {
	assert.Equal(t, []string{"0 calls", "1 call", "999 calls", "1,234,567 calls"}, []string{Count(0, "call"), Count(1, "call"), Count(999, "call"), Count(1234567, "call")})
	for ms, want := range map[time.Duration]string{999: "999 ms", 1000: "1.0 s", 119_600: "2 min 0 s"} {
		assert.Equal(t, want, Duration(event.Millis(ms*time.Millisecond)))
	}
	assert.Equal(t, " 9 | a:\n10 |   b", Source(event.Place{Line: 9, Source: "a:\r\n  b\r\n"}))
}
