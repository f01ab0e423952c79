package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/disintegration/imaging"
	"github.com/urfave/cli/v2"

	"droidscene/internal/atomicfile"
)

func (s *shell) screenshot(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("name one file")
	}
	path, format := cmp.Or(c.Args().First(), time.Now().Format("screenshot-2006-01-02_15-04-05.000.png")), imaging.PNG
	if path != "-" {
		var err error
		if format, err = imaging.FormatFromFilename(path); err != nil || format != imaging.PNG && format != imaging.JPEG {
			return fmt.Errorf("the file's name must end in .png or .jpg, and %q does not", path)
		}
	}
	b, err := s.bench(c)
	if err != nil {
		return err
	}
	b.host.Stage.Getenv = func(string) string { return "" } // no model is needed, so its settings may be wrong
	p, err := b.open(c.Context, "")
	if err != nil {
		return err
	}
	frame, err := p.Screenshot(c.Context)
	if closeErr := p.Close(); closeErr != nil {
		s.remark("warning: %v", closeErr)
	}
	if err != nil {
		return failure(err)
	}
	if frame.Black() {
		s.remark("warning: the screen is black: a secure window is open, or the display is off")
	}
	var picture bytes.Buffer
	if err := imaging.Encode(&picture, frame.Image(frame.Bounds()), format); err != nil {
		return failure(err)
	}
	if path == "-" {
		_, err = picture.WriteTo(s.stdout)
	} else if err = atomicfile.WriteBytes(path, picture.Bytes()); err == nil {
		s.say("%s", path)
	}
	return failure(err)
}
