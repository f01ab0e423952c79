// Package pixels decodes what screencap prints into rows, as it arrives.
package pixels

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"droidscene/screen"
)

const (
	// MaxSide and maxPixels are well above an 8K display.
	MaxSide   = 16384
	maxPixels = 64 << 20
	// maxPreamble bounds the warnings that some devices print before the image.
	maxPreamble = 2048
)

// A NoImageError means that the output holds no picture. Text is what it holds instead.
type NoImageError struct{ Text string }

func (e *NoImageError) Error() string { return "screencap gave no image" }

// ErrHeaderLength means that a raw image has the other header length than was supposed.
var ErrHeaderLength = errors.New("the raw image's length does not fit its header")

// ErrPixelFormat means that a raw image has a format that is not known here, such as one of 10 bits a channel.
var ErrPixelFormat = errors.New("the raw image has an unknown pixel format")

// A Picture is a decoded capture.
type Picture struct {
	Rows  []screen.Row
	Lossy bool
	P3    bool // it came in the Display P3 colour space, and has been converted to sRGB
}

// Decode reads a raw, gzipped raw, PNG or JPEG image to the end of r. longHeader
// says to suppose the 16-byte raw header of Android 8.1 where the bytes allow either.
func Decode(r io.Reader, longHeader bool) (Picture, error) {
	w := workspaces.Get().(*workspace)
	defer w.release()
	w.outer.Reset(r)
	kind, preamble, err := seek(w.outer)
	if err != nil {
		return Picture{}, err
	}
	in := w.outer
	if kind == gzipped {
		if err := w.inflater.Reset(w.outer); err != nil {
			return Picture{}, err
		}
		w.inflater.Multistream(false)
		in = w.inner
		in.Reset(&w.inflater)
		if kind, _, err = seek(in); err != nil {
			if none, is := errors.AsType[*NoImageError](err); is {
				none.Text = preamble + none.Text
			}
			return Picture{}, err
		}
	}
	picture := Picture{Lossy: kind == jpegImage}
	switch kind {
	case pngImage:
		picture.Rows, err = decodeWhole(in, png.DecodeConfig, png.Decode)
	case jpegImage:
		picture.Rows, err = decodeWhole(in, jpeg.DecodeConfig, jpeg.Decode)
	case rawImage:
		picture, err = w.decodeRaw(in, longHeader)
	default:
		err = errors.New("the image is compressed twice")
	}
	return picture, err
}

// A workspace is the memory that one capture needs.
type workspace struct {
	outer, inner *bufio.Reader
	inflater     gzip.Reader
	scratch      []byte
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{outer: bufio.NewReaderSize(nil, 64<<10), inner: bufio.NewReaderSize(nil, 2*maxPreamble)}
}}

func (w *workspace) release() {
	w.outer.Reset(nil)
	workspaces.Put(w)
}

type kind int

const (
	rawImage kind = iota + 1
	gzipped
	pngImage
	jpegImage
)

// seek skips to the start of the image, and returns what it skipped.
func seek(in *bufio.Reader) (kind, string, error) {
	head, err := in.Peek(maxPreamble + 16)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, "", err
	}
	for i := range head {
		if b := head[i:]; len(b) >= 12 && plausible(word(b, 0), word(b, 1)) && word(b, 2) > bgra8888 && word(b, 2) <= lastPixelFormat {
			return 0, "", fmt.Errorf("%w, %d", ErrPixelFormat, word(b, 2))
		}
		if found := recognise(head[i:]); found != 0 {
			preamble := string(head[:i])
			_, err := in.Discard(i)
			return found, preamble, err
		}
	}
	return 0, "", &NoImageError{string(head)}
}

func recognise(b []byte) kind {
	switch {
	case len(b) >= 12 && plausible(word(b, 0), word(b, 1)) && bytesPerPixel[word(b, 2)] > 0:
		return rawImage
	case bytes.HasPrefix(b, []byte("\x1f\x8b\x08")):
		return gzipped
	case bytes.HasPrefix(b, []byte("\x89PNG\r\n")):
		return pngImage
	case bytes.HasPrefix(b, []byte("\xff\xd8\xff")):
		return jpegImage
	}
	return 0
}

func word(b []byte, i int) int { return int(binary.LittleEndian.Uint32(b[4*i:])) }

func plausible(width, height int) bool {
	return width > 0 && height > 0 && width <= MaxSide && height <= MaxSide && width*height <= maxPixels
}

// decoders bounds how many whole pictures are in memory, however many devices run.
var decoders = make(chan struct{}, 4)

func decodeWhole(in io.Reader, config func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) ([]screen.Row, error) {
	encoded, err := io.ReadAll(io.LimitReader(in, 4*maxPixels))
	if err != nil {
		return nil, err
	}
	size, err := config(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	if !plausible(size.Width, size.Height) {
		return nil, fmt.Errorf("the image claims to be %dx%d", size.Width, size.Height)
	}
	decoders <- struct{}{}
	defer func() { <-decoders }()
	img, err := decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	return screen.RowsOf(img), nil
}
