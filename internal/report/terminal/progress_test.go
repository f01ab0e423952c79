package terminal

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"droidscene/event"
)

func busy(sink event.Sink, devices int) {
	for id := 1; id <= devices; id++ {
		sink.Emit(&event.JobQueued{Job: event.Job{ID: id, Name: fmt.Sprint("job ", id)}})
		sink.For(id, 1).Emit(&event.AttemptStarted{Device: event.Device{Serial: fmt.Sprint("phone-", id)}})
		sink.For(id, 1).Emit(&event.StepStarted{StepInfo: event.StepInfo{Index: 3, Label: "aiTap " + strings.Repeat("宽", 90)}})
	}
	sink.Emit(&event.JobEnded{Result: event.Result{Job: event.Job{ID: 1}, Status: event.Failed}})
}

func TestProgressFitsTheTerminal(t *testing.T) {
	var p progress
	busy(p.note, 64)
	rows := strings.Split(ansi.Strip(p.draw(time.Now(), 60, 24)), "\n")
	assert.Len(t, rows, 12)
	for _, row := range rows {
		assert.Less(t, ansi.StringWidth(row), 60, row)
	}
	assert.Regexp(t, `phone-2 +job 2  3\. aiTap 宽`, rows[1])
	assert.Equal(t, "  and 55 more devices", rows[10])
	assert.Regexp(t, `░ 1/64 .* 1 failed$`, rows[11])
}

func TestLiveDisplayLosesNoLineAndLeavesTheKeyboardAlone(t *testing.T) {
	var out bytes.Buffer
	p := New(&out, func(string) string { return "" })
	p.animate = true
	busy(p.Handle, 2)
	p.Print("before")
	p.Suspend(func() {
		p.Print("during")
		out.WriteString("question\n")
	})
	p.Print("after")
	p.Close()
	assert.Regexp(t, `(?s)before.*question.*during.*after`, out.String())
	assert.NotRegexp(t, `\x1b\[[\d;]*m`, out.String(), "colour is off")
	assert.NotRegexp(t, `\x1b\[[>=?][\d;]*(u|m|\$p)`, out.String(), "these change what Ctrl-C sends, or make the terminal type an answer")
}
