package suite

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"droidscene/internal/play"
	"droidscene/loop"
)

// fileSaver gives an attempt a folder of its own, so that devices, rows and retries do not mix their files.
func (s *Scheduler) fileSaver(a *Attempt) loop.FileSaver {
	base := filepath.Base(a.Job.File)
	folder := fmt.Sprintf("%d-%s", a.Job.ID, strings.TrimSuffix(base, filepath.Ext(base)))
	if earlier := len(a.Job.attempts); earlier > 0 {
		folder += fmt.Sprint("-attempt", earlier+1)
	}
	save := play.SaveUnder(filepath.Join(play.FilesDir(s.plan.RunDir, s.runID), folder))
	return func(ctx context.Context, name string, write func(io.Writer) error) (string, error) {
		path, err := save(ctx, name, write)
		if err == nil {
			a.Events.Notify("saved %s", path)
		}
		return path, err
	}
}
