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
	"droidscene/screen"
)

func (s *system) screenshot(c *cli.Context) error {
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
	var frame *screen.Frame
	err := s.withDevice(c, func(p *phone) (err error) {
		frame, err = p.Screenshot(c.Context)
		return err
	})
	if err != nil {
		return err
	}
	if frame.Black() {
		s.printErr("warning: the screen is black: a secure window is open, or the display is off")
	}
	var picture bytes.Buffer
	if err := imaging.Encode(&picture, frame.Image(frame.Bounds()), format); err != nil {
		return failure(err)
	}
	if path == "-" {
		_, err = picture.WriteTo(s.stdout)
	} else if err = atomicfile.WriteBytes(path, picture.Bytes()); err == nil {
		s.printOut("%s", path)
	}
	return failure(err)
}
