package adb

import (
	"context"
	"fmt"
	"image"
	"slices"

	"droidscene/adb/internal/dump"
	"droidscene/screen"
)

// The first API levels with each ability.
const (
	apiCmd         = 24 // the cmd tool, and KEYCODE_PASTE
	apiGzip        = 26 // also input draganddrop
	apiLongHeader  = 27
	apiDisplays    = 29 // screencap and input take a display
	apiMotionEvent = 30 // also insets in the window dump
	apiQuickInput  = 31 // input starts no VM
	apiPasteToast  = 31 // a toast says that an app has pasted
	apiMetaKeys    = 33 // input keycombination holds its modifiers
	apiClipPreview = 33 // the screen shows what was copied
	apiStylus      = 34 // keyboards offer handwriting
	apiJPEG        = 35
)

var viewportsCommand = filtered("dumpsys display", dump.ViewportLines)

// A display is the screen that we capture and touch.
type display struct {
	id      int    // logical, for input
	panel   string // physical, for screencap; empty if there is no choice
	size    image.Point
	density int // in the pixels of size
}

func (d *Device) currentDisplay() display {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.display
}

// useDisplay finds the panel behind the display asked for.
func (d *Device) useDisplay(viewports []dump.Viewport, awake bool) error {
	id := d.options.DisplayID
	wanted := slices.IndexFunc(viewports, func(v dump.Viewport) bool { return v.Display == id })
	lit := slices.IndexFunc(viewports, func(v dump.Viewport) bool { return !v.Dark && v.Panel != "" })
	switch {
	case id == 0:
		if awake && wanted >= 0 && viewports[wanted].Dark && lit >= 0 {
			wanted, id = lit, viewports[lit].Display
		}
	case d.props.API < apiDisplays:
		return fmt.Errorf("displayId %d needs Android 10 or later, and %s runs Android %s", id, d.serial, d.props.Release)
	case wanted < 0:
		var ids []int
		for _, v := range viewports {
			ids = append(ids, v.Display)
		}
		return fmt.Errorf("device %s has no display %d; its displays are %v", d.serial, id, ids)
	case viewports[wanted].Panel == "":
		return fmt.Errorf("display %d of %s is virtual, and only a physical one can be captured", id, d.serial)
	}
	d.mu.Lock()
	moved := d.display.id != id
	d.display.id, d.display.panel = id, ""
	if wanted >= 0 && d.props.API >= apiDisplays {
		d.display.panel = viewports[wanted].Panel
	}
	d.mu.Unlock()
	if moved && id != d.options.DisplayID {
		d.options.Notice(fmt.Sprintf("The default display is dark, so display %d is used; set displayId to choose.", id))
	}
	return nil
}

// rereadDisplay looks again, since folding a phone moves its default display to another panel.
func (d *Device) rereadDisplay(ctx context.Context) error {
	if d.props.API < apiDisplays {
		return nil
	}
	out, err := d.ask(ctx, viewportsCommand)
	if err != nil {
		return err
	}
	return d.useDisplay(dump.ParseViewports(out.Stdout), true)
}

func (d *Device) windowsCommand() string {
	command := filtered("dumpsys window displays", dump.DisplayLines)
	if d.props.API < apiMotionEvent {
		command += "; " + filtered("dumpsys window windows", dump.WindowLines)
	}
	return command
}

// windows reads the state of a display. Its size is always known.
func (d *Device) windows(ctx context.Context, id int) (dump.Windows, error) {
	command := d.windowsCommand()
	out, err := d.ask(ctx, command)
	w := dump.ParseWindows(out.Stdout, id)
	if err != nil || w.Size.X > 0 && w.Size.Y > 0 {
		return w, err
	}
	command = "wm size; wm density"
	if id != 0 {
		command = fmt.Sprintf("wm size -d %[1]d; wm density -d %[1]d", id)
	}
	if out, err = d.ask(ctx, command); err != nil {
		return w, err
	}
	if w.Size, w.Density = dump.ParseWM(out.Stdout); w.Size.X == 0 || w.Size.Y == 0 {
		return w, fmt.Errorf("device %s does not tell the size of its screen: %s", d.serial, out.failureText())
	}
	return w, nil
}

// noteGeometry remembers a display's size, and reports whether it changed by more than a rotation.
func (d *Device) noteGeometry(w dump.Windows) (resized bool) {
	d.mu.Lock()
	was := d.display.size
	d.display.size, d.display.density = w.Size, w.Density
	d.mu.Unlock()
	if was == (image.Point{}) {
		d.noticeSmallScreen(w.Size)
	}
	return was != image.Point{} && was != w.Size && was != turned(w.Size)
}

func turned(size image.Point) image.Point { return image.Pt(size.Y, size.X) }

func crosswise(a, b image.Point) bool { return (a.X-a.Y)*(b.X-b.Y) < 0 }

// describe puts a display's state in the pixels of a capture of this size.
func describe(w dump.Windows, size image.Point) screen.Info {
	if crosswise(w.Size, size) { // the screen turned between the two readings, and the pixels are right
		w.Size, w.Bars, w.Keyboard = turned(w.Size), nil, image.Rectangle{}
	}
	scale := func(r image.Rectangle) image.Rectangle {
		if r.Empty() {
			return image.Rectangle{}
		}
		point := func(p image.Point) image.Point {
			return image.Pt((p.X*size.X+w.Size.X/2)/w.Size.X, (p.Y*size.Y+w.Size.Y/2)/w.Size.Y)
		}
		return image.Rectangle{point(r.Min), point(r.Max)}.Intersect(image.Rectangle{Max: size})
	}
	return screen.Info{Input: w.Size, Density: (w.Density*size.X + w.Size.X/2) / w.Size.X,
		App: scale(w.App()), Keyboard: scale(w.Keyboard), Activity: w.Activity, Window: w.Focus}
}
