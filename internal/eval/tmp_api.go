// Package eval measures a model: how well it does on labelled screens, and
// whether its coordinates are read in the right convention.
package eval

import (
	"context"
	"io"

	"droidscene/adapters"
)

// Options choose what Run scores.
type Options struct {
	Folder     string  // labelled screens; empty uses the simulated phone's
	Limit      int     // at most this many questions; 0 asks all
	Shrink     float64 // as adapters.Request.Shrink
	DeepLocate bool
	Verbose    bool // print every answer, not only the wrong ones
}

// Score is the outcome of Run.
type Score struct{}

// Run scores the models and prints a table. Wrong answers are no error; a bad folder, and adapters.ErrUnavailable, are.
func Run(ctx context.Context, w io.Writer, models *adapters.Models, o Options) (Score, error) {
	return Score{}, adapters.ErrNotConfigured
}

// Calibrate is doctor's whole model check: it reaches every configured model, has targets on a drawn screen located and
// prints the misses. The error wraps adapters.ErrUnavailable, or says what does not fit and which setting would.
func Calibrate(ctx context.Context, w io.Writer, models *adapters.Models) error {
	return adapters.ErrNotConfigured
}
