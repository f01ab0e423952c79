package page

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/report/record"
)

func TestAFullReportKeepsTheFailuresFramesAndLinksToTheRest(t *testing.T) {
	dir, job := t.TempDir(), event.Job{ID: 1}
	run, err := record.Create(filepath.Join(dir, "log"), time.Now())
	require.NoError(t, err)
	defer run.Close()
	for _, body := range []any{
		&event.JobQueued{Job: job},
		&event.Frame{ID: "good", JPEG: []byte("good")}, &event.Frame{ID: "bad", JPEG: []byte("bad")},
		&event.StepEnded{Step: event.Step{Before: "good", After: "never-sent"}},
		&event.StepEnded{Step: event.Step{Before: "bad", Failure: &event.Failure{}}},
	} {
		require.NoError(t, run.Append(event.Event{Job: 1, Attempt: 1, Body: body}))
	}
	path := filepath.Join(dir, "report", "r.html")
	require.NoError(t, write(path, run.Record, []event.Job{job}, false, 5))
	html, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, []string{
		`<data id="frame-bad" value="data:image/jpeg;base64,YmFk">`,
		`<data id="frame-good" value="../log/` + run.ID() + `/frames/good.jpg">`,
	}, regexp.MustCompile(`<data .*?>`).FindAllString(string(html), -1))
}
