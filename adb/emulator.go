package adb

import (
	"context"
	"fmt"
	"image"
	"strings"
)

const (
	// drawingProp is 0 on the Automated Test Device images (aosp_atd, google_atd), where apps so draw nothing.
	drawingProp = "debug.hwui.drawing_enabled"
	// narrowestScreen is the width, in pixels, below which text is too small to read.
	narrowestScreen = 480
)

// prepareEmulator undoes what emulator images do that no phone does.
func (d *Device) prepareEmulator(ctx context.Context, state startState) error {
	if state.drawsNothing {
		if err := d.enableDrawing(ctx); err != nil {
			return err
		}
	}
	if d.props.Emulator && d.props.API >= apiStylus {
		// The virtual touchscreen claims to have a stylus, so Gboard opens a sheet that takes the typed keys.
		return d.switchOffIfAllowed(ctx, "secure stylus_handwriting_enabled")
	}
	return nil
}

func (d *Device) enableDrawing(ctx context.Context) error {
	restore := "setprop " + drawingProp + " 0"
	d.addCleanup(restore)
	out, err := d.ask(ctx, "setprop "+drawingProp+" 1; getprop "+drawingProp)
	if err != nil {
		return err
	}
	if strings.TrimSpace(out.Stdout) != "1" {
		d.dropCleanup(restore)
		return unreachable("apps on %s draw nothing, because %s is 0 and cannot be changed; use an emulator image that is not ATD, such as google_apis", d.serial, drawingProp)
	}
	d.options.Notice("This emulator image draws nothing by default, so drawing was switched on. An app that is already running stays black until it is restarted.")
	return nil
}

// noticeSmallScreen names the 320x640 screen of an emulator that was made without a hardware profile.
func (d *Device) noticeSmallScreen(size image.Point) {
	if d.props.Emulator && min(size.X, size.Y) < narrowestScreen {
		d.options.Notice(fmt.Sprintf("The emulator's screen is only %dx%d, which is too small to read well. "+
			`Create it with a hardware profile: "profile: pixel_6" in android-emulator-runner, or "avdmanager create avd --device pixel_6".`, size.X, size.Y))
	}
}
