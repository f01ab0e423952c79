package sim

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"strconv"
	"time"

	"droidscene/sim/internal/scene"
	"droidscene/sim/internal/shell"
)

const manyDisplays = `[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found, however this default is not guaranteed to be consistent across captures. A display id should be specified.
A display ID can be specified with the [-d display-id] option.
See "dumpsys SurfaceFlinger --display-id" for valid display IDs.
`

// A panel is a physical display.
type panel struct {
	id      string
	logical int
	lit     bool
}

// panels lists the physical displays. The first is screencap's default.
func (p *Phone) panels() []panel {
	id := func(index int) string {
		if p.options.API < 29 {
			return strconv.Itoa(index)
		}
		return strconv.FormatUint(4619827259835644672+uint64(index), 10)
	}
	switch {
	case p.options.Foldable && p.folded:
		return []panel{{id(0), 0, true}, {id(1), 1, false}}
	case p.options.Foldable:
		return []panel{{id(0), 1, false}, {id(1), 0, true}}
	case p.options.Display != 0:
		return []panel{{id(0), 0, true}, {id(1), p.options.Display, true}}
	}
	return []panel{{id(0), 0, true}}
}

// view is what a panel shows to screencap: nil if it refuses.
func (p *Phone) view(on panel) *canvas {
	switch secure := p.screen() == Wallet; {
	case !on.lit:
		return p.blank(Off, black)
	case on.logical != p.options.Display:
		c := p.blank(Launcher, black)
		c.wallpaper()
		p.drawBars(c)
		return c
	case secure && p.options.API < 35:
		p.log("main", 'W', "SurfaceFlinger", "FB is protected: PERMISSION_DENIED")
		return nil
	case secure, !p.drawing, p.quirks.Video && p.front == App:
		c := p.blank(p.screen(), black)
		p.drawToast(c)
		p.drawBars(c)
		return c
	}
	return p.layout()
}

func (p *Phone) screencap(ctx context.Context, c *shell.Call) int {
	began, costs := time.Now(), p.options.Costs
	var format, display, file string
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg == "-p", arg == "-j" && p.options.API >= 36:
			format = arg
		case arg == "-d":
			i++
			display = c.Arg(i)
		case arg == "" || arg[0] == '-':
			return c.Fail(1, "usage: screencap [-hp] [-d display-id] [FILENAME]")
		default:
			file = arg
		}
	}
	if id, _ := strconv.ParseUint(display, 10, 64); id == 0 && display != "" { // as C reads a number
		display = locked(&p.mu, p.panels)[0].id
	}
	// The pixels are taken early on; the rest of the time goes to reading them out.
	if pause(ctx, costs.Capture/3) != nil {
		return 1
	}
	p.mu.Lock()
	panels, size := p.panels(), p.captureSize()
	chosen := slices.IndexFunc(panels, func(on panel) bool { return on.id == display || display == "" })
	var view *canvas
	if chosen >= 0 && p.boot != Booting {
		p.facts.Captures++
		view = p.view(panels[chosen])
	}
	p.mu.Unlock()
	switch {
	case chosen < 0:
		return c.Fail(1, "Failed to take screenshot. Status: -2")
	case view == nil && p.options.API < 28:
		return 0
	case view == nil:
		return 1
	case len(panels) > 1 && display == "" && p.options.API >= 34:
		fmt.Fprint(c.Stderr, manyDisplays)
	}

	picture := view.Render(size)
	parts := p.encode(picture, format)
	perMegapixel := map[string]time.Duration{"-p": costs.PNG, "-j": costs.JPEG}[format]
	if pause(ctx, costs.Capture+perMegapixel*time.Duration(size.X*size.Y)/1e6-time.Since(began)) != nil {
		return 1
	}
	if file != "" {
		if err := p.files.Write(c.Path(file), slices.Concat(parts...)); err != nil {
			return c.Fail(1, "Error opening file: %s (%v)", file, err)
		}
		return 0
	}
	parts = slices.Insert(parts, 0, []byte(p.options.CaptureNoise))
	if c.Reader() == "gzip" {
		handOff(ctx, c, fmt.Sprint(picture.ID, format, p.options.PixelFormat, p.options.API, p.options.CaptureNoise), parts)
		return 0
	}
	for _, part := range parts {
		_, _ = c.Stdout.Write(part)
	}
	return 0
}

// encode returns screencap's output, in parts so that the pixels need no copy.
func (p *Phone) encode(picture scene.Picture, format string) [][]byte {
	img, pixelFormat := picture.Image, p.options.PixelFormat
	key := [3]any{picture.ID, format, pixelFormat}
	if format != "" {
		return [][]byte{scene.Encoded(key, func() []byte {
			var out bytes.Buffer
			if format == "-j" {
				_ = jpeg.Encode(&out, img, &jpeg.Options{Quality: 100})
			} else {
				_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img)
			}
			return out.Bytes()
		})}
	}
	fields := []uint32{uint32(img.Rect.Dx()), uint32(img.Rect.Dy()), uint32(pixelFormat)}
	if p.options.API >= 27 {
		fields = append(fields, 1) // sRGB
	}
	header, _ := binary.Append(nil, binary.LittleEndian, fields)
	if pixelFormat == RGBA8888 {
		return [][]byte{header, img.Pix}
	}
	return [][]byte{header, scene.Encoded(key, func() []byte { return repack(img, pixelFormat) })}
}

func repack(img *image.RGBA, pixelFormat int) []byte {
	out := make([]byte, 0, len(img.Pix))
	for pix := range slices.Chunk(img.Pix, 4) {
		switch r, g, b := pix[0], pix[1], pix[2]; pixelFormat {
		case RGBX8888:
			out = append(out, r, g, b, 0)
		case RGB888:
			out = append(out, r, g, b)
		case RGB565:
			out = binary.LittleEndian.AppendUint16(out, uint16(r>>3)<<11|uint16(g>>2)<<5|uint16(b>>3))
		case BGRA8888:
			out = append(out, b, g, r, 255)
		}
	}
	return out
}
