package adb

import (
	"context"
	"fmt"
)

func notePath(name string) string { return Quote("/data/local/tmp/droidscene." + name) }

// ReadNote returns what WriteNote last stored on the device under name, or "".
func (d *Device) ReadNote(ctx context.Context, name string) (string, error) {
	out, err := d.ask(ctx, "cat "+notePath(name)+" 2>/dev/null")
	return out.Stdout, err
}

// WriteNote stores a line of up to 3,000 bytes, with no backslash, on the device, for whoever uses it next. Close leaves them there. An empty text removes the note.
func (d *Device) WriteNote(ctx context.Context, name, text string) error {
	command := "rm -f " + notePath(name)
	if text != "" {
		command = "echo " + Quote(text) + " >" + notePath(name)
	}
	out, err := d.ask(ctx, command)
	if err == nil && out.Exit != 0 {
		return fmt.Errorf("cannot write %s on the device: %s", notePath(name), out.failureText())
	}
	return err
}
