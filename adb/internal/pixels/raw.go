package pixels

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"droidscene/screen"
)

// Android's pixel formats.
const (
	rgba8888 = 1 + iota
	rgbx8888
	rgb888
	rgb565
	bgra8888
	lastPixelFormat = 255
)

var bytesPerPixel = map[int]int{rgba8888: 4, rgbx8888: 4, rgb888: 3, rgb565: 2, bgra8888: 4}

func (w *workspace) decodeRaw(in *bufio.Reader, longHeader bool) (Picture, error) {
	head, _ := in.Peek(16) // seek has seen at least 12 bytes
	width, height, format := word(head, 0), word(head, 1), word(head, 2)
	// The fourth word is a colour space, which is a small number, or else the first pixel.
	const displayP3, lastColourSpace = 2, 15
	header, p3 := 12, false
	if longHeader && len(head) == 16 && uint(word(head, 3)) <= lastColourSpace {
		header, p3 = 16, word(head, 3) == displayP3
	}
	_, _ = in.Discard(header)

	stride := width * bytesPerPixel[format]
	w.scratch = slices.Grow(w.scratch[:0], 2*stride+4*width)[:2*stride+4*width]
	line, above, rgba := w.scratch[:stride], w.scratch[stride:2*stride], w.scratch[2*stride:]
	rows := make([]screen.Row, height)
	for y := range rows {
		if n, err := io.ReadFull(in, line); err != nil {
			if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				return Picture{}, err
			}
			if header == 16 && (height-y)*stride-n == 4 {
				return Picture{}, ErrHeaderLength
			}
			return Picture{}, fmt.Errorf("the image ends after %d of %d rows", y, height)
		}
		if y > 0 && bytes.Equal(line, above) {
			rows[y] = rows[y-1]
			continue
		}
		if convert(rgba, line, format); p3 {
			p3ToSRGB(rgba)
		}
		rows[y] = screen.NewRow(rgba)
		line, above = above, line
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(in, maxPreamble))
	if err == nil && header == 12 && extra == 4 {
		return Picture{}, ErrHeaderLength
	}
	return Picture{Rows: rows, P3: p3}, err
}

// convert writes red, green and blue to each four bytes of rgba.
func convert(rgba, line []byte, format int) {
	switch format {
	case rgba8888, rgbx8888:
		copy(rgba, line)
	case bgra8888:
		for i := 0; i < len(rgba); i += 4 {
			rgba[i], rgba[i+1], rgba[i+2] = line[i+2], line[i+1], line[i]
		}
	case rgb888:
		for x := range len(rgba) / 4 {
			copy(rgba[4*x:], line[3*x:3*x+3])
		}
	case rgb565:
		for x := range len(rgba) / 4 {
			low, high := line[2*x], line[2*x+1]
			r, g, b := high>>3, high&7<<3|low>>5, low&31
			rgba[4*x], rgba[4*x+1], rgba[4*x+2] = r<<3|r>>2, g<<2|g>>4, b<<3|b>>2
		}
	}
}
