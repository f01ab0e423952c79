// Package clip shortens text for a message.
package clip

import "strings"

// Bytes is the start of s within limit bytes, in whole characters, with an ellipsis if there was more.
func Bytes(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
