package scrcpy

import (
	"bytes"
	"encoding/hex"
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMessagesHaveTheProtocolsLayout(t *testing.T) {
	for want, got := range map[string][]byte{
		"02 02 0000000000000001 00000064 000000c8 0000 0000 ffff 00000000 00000000": Touch(1, Move, image.Pt(100, 200)),
		"09 0000000000000007 00 00000002 c3bc":                                      SetClipboard(7, "ü"),
		"00 00 00000071 00000000 00003000  00 00 0000001d 00000000 00003000 " +
			"00 01 0000001d 00000000 00003000  00 01 00000071 00000000 00000000": Chord(113, 29),
	} {
		assert.Equal(t, strings.ReplaceAll(want, " ", ""), hex.EncodeToString(got))
	}
	assert.Len(t, Text(strings.Repeat("x", MaxText+1)), MaxText+1+2*5)
}

func TestSupported(t *testing.T) {
	for version, want := range map[string]bool{"1.25": false, "3.0": false, "3.0.1": true, "3.10": true, "10.0": true} {
		assert.Equal(t, want, Supported(version), version)
	}
}

func TestAnOversizeReplyIsRefused(t *testing.T) {
	_, err := ReadReply(bytes.NewReader([]byte{0, 0xff, 0xff, 0xff, 0xff}))
	assert.ErrorContains(t, err, "unknown message")
}
