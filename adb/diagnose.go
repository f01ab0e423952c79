package adb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/screen"
)

// A Diagnosis is one command that this package relies on: what the device printed, and what was made of it.
type Diagnosis struct {
	Name, Command string
	Output        string
	Result        string
	Err           error
	Took          time.Duration
}

// A dumpCheck parses one command's output, and says whether the result is complete.
type dumpCheck struct {
	name, command string
	parse         func(text string) (result any, complete bool)
}

func (d *Device) dumpChecks() []dumpCheck {
	return []dumpCheck{
		{"clock", clockCommand, func(text string) (any, bool) {
			now := readClock(text).device
			return now, !now.IsZero()
		}},
		{"power", powerCommand, func(text string) (any, bool) { return dump.ParsePower(text), strings.Contains(text, "=Awake") }},
		{"lock", lockCommands[0] + "; " + lockCommands[1], func(text string) (any, bool) {
			return fmt.Sprint("locked: ", dump.Locked(text)), !dump.Locked(text) && strings.Contains(text, "=false")
		}},
		{"displays", viewportsCommand, func(text string) (any, bool) {
			viewports := dump.ParseViewports(text)
			return viewports, len(viewports) > 0 || d.props.API < apiDisplays
		}},
		{"windows", d.windowsCommand(), func(text string) (any, bool) {
			w := dump.ParseWindows(text, d.currentDisplay().id)
			return w, w.Size.X > 0 && w.Density > 0 && w.Activity != "" && w.Focus != "" && (len(w.Bars) > 0 || d.props.TV)
		}},
		{"window flags", filtered("dumpsys window windows", dump.FlagLines), func(text string) (any, bool) {
			titles, known := dump.SecureWindows(text)
			return fmt.Sprint("secure windows: ", len(titles)), known
		}},
	}
}

func (d *Device) diagnose(ctx context.Context, check dumpCheck) Diagnosis {
	began := time.Now()
	out, err := d.ask(ctx, check.command)
	result, complete := check.parse(out.Stdout)
	if err == nil && !complete {
		err = errors.New("the output lacks something, or is in an unknown form")
	}
	return Diagnosis{check.name, check.command, out.text(), fmt.Sprintf("%+v", result), err, time.Since(began)}
}

// DiagnoseDumps runs each dump that describes the screen through its parser. An app must be in the foreground.
func (d *Device) DiagnoseDumps(ctx context.Context) []Diagnosis {
	var all []Diagnosis
	for _, check := range d.dumpChecks() {
		all = append(all, d.diagnose(ctx, check))
	}
	return all
}

// DiagnoseKeyboard does the same for the keyboard's state. A field with text must have the focus.
func (d *Device) DiagnoseKeyboard(ctx context.Context) Diagnosis {
	return d.diagnose(ctx, dumpCheck{"keyboard", editorCommand, func(text string) (any, bool) {
		e := dump.ParseEditor(text)
		return e, e.Field && e.View != "" && e.Caret > 0
	}})
}

// DiagnoseFormats captures in each format. same compares the lossless ones, so the screen must be still.
func (d *Device) DiagnoseFormats(ctx context.Context, same func(a, b *screen.Frame) bool) []Diagnosis {
	var all []Diagnosis
	usual, usualErr := d.Capture(ctx)
	for _, format := range []Format{Raw, Gzip, PNG, JPEG} {
		if format == Gzip && d.props.API < apiGzip || format == JPEG && d.props.API < apiJPEG {
			continue
		}
		panel, began := d.currentDisplay().panel, time.Now()
		got, err := d.captureAs(ctx, format, panel)
		found := Diagnosis{Name: "capture as " + string(format), Command: format.command(panel), Took: time.Since(began)}
		switch {
		case errors.Is(err, errFormat):
			found.Result = "not offered: " + err.Error()
		case err != nil || usualErr != nil:
			found.Err = errors.Join(err, usualErr)
		default:
			frame := screen.New(got.Rows, usual.Info)
			found.Result = fmt.Sprintf("%dx%d, first byte after %v, Display P3: %t", frame.Size.X, frame.Size.Y, got.arrived.Sub(began).Round(time.Millisecond), got.P3)
			if frame.Size != usual.Size || !got.Lossy && !usual.Lossy && !same(usual, frame) {
				found.Err = errors.New("its pixels differ from those of the format in use")
			}
		}
		all = append(all, found)
	}
	return all
}
