package terminal

import (
	"github.com/charmbracelet/x/ansi"

	"droidscene/event"
)

// Styles come from x/ansi because importing lipgloss probes the terminal, and runs tmux, at every start.
var (
	bold   = ansi.Style{}.Bold().Styled
	faint  = ansi.Style{}.Faint().Styled
	red    = ansi.Style{}.ForegroundColor(ansi.Red).Styled
	green  = ansi.Style{}.ForegroundColor(ansi.Green).Styled
	yellow = ansi.Style{}.ForegroundColor(ansi.Yellow).Styled
	cyan   = ansi.Style{}.ForegroundColor(ansi.Cyan).Styled
)

func tint(status event.Status, s string) string {
	switch status {
	case event.Passed:
		return green(s)
	case event.Failed:
		return red(s)
	case event.Skipped:
		return faint(s)
	}
	return yellow(s)
}

func mark(status event.Status) string {
	switch status {
	case event.Passed:
		return tint(status, "✓")
	case event.Failed:
		return tint(status, "✗")
	case event.Skipped:
		return tint(status, "-")
	}
	return tint(status, "!")
}
