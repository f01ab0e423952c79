package adapters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/ground"
	"droidscene/screen"
)

const (
	jpegQuality       = 90
	maxReferenceBytes = 20 << 20
)

var errNoFrame = errors.New("the question needs a screenshot, and the request has none")

// layout sizes the whole frame for this model.
func (m *model) layout(r Request) ground.Layout {
	return m.family.Image.Fit(r.Frame.Bounds(), ground.Zoom(r.Frame.Density, r.Shrink))
}

// screenshot encodes a frame once for each layout, however many questions are asked about it.
func screenshot(f *screen.Frame, l ground.Layout) chat.Part {
	type key struct{ ground.Layout }
	return screen.Derive(f, key{l}, func() chat.Part { return chat.Picture("image/jpeg", f.JPEG(l, jpegQuality)) })
}

// references loads the pictures that a prompt names, each after a line with its name.
func references(ctx context.Context, p action.Prompt) ([]chat.Part, error) {
	var parts []chat.Part
	for _, img := range p.Images {
		picture, err := reference(ctx, img.URL, p.Download)
		if err != nil {
			return nil, fmt.Errorf("the reference image %q: %w", img.Name, err)
		}
		parts = append(parts, chat.Text(fmt.Sprintf("Reference image %q, which is not the screen:", img.Name)), picture)
	}
	if len(parts) > 0 {
		parts = append(parts, chat.Text("That was the last reference image."))
	}
	return parts, nil
}

func reference(ctx context.Context, link string, download bool) (chat.Part, error) {
	var data []byte
	var err error
	switch scheme, _, _ := strings.Cut(strings.ToLower(link[:min(len(link), 8)]), ":"); {
	case scheme != "data" && scheme != "http" && scheme != "https":
		data, err = readFile(maxReferenceBytes, link)
	case scheme != "data" && download:
		data, err = fetch(ctx, link)
	default:
		return chat.Part{ImageURL: link}, nil
	}
	if err != nil {
		return chat.Part{}, err
	}
	mediaType := http.DetectContentType(data)
	if !strings.HasPrefix(mediaType, "image/") {
		return chat.Part{}, fmt.Errorf("%s is %s, not a PNG, JPEG, GIF or WebP picture", link, mediaType)
	}
	return chat.Picture(mediaType, data), nil
}

func fetch(ctx context.Context, link string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("downloading it gave HTTP %d", response.StatusCode)
	}
	return readAtMost(maxReferenceBytes, response.Body)
}

func readFile(limit int, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAtMost(limit, file)
}

func readAtMost(limit int, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than %d KiB", limit>>10)
	}
	return data, err
}
