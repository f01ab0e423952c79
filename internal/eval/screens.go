package eval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"droidscene/action"
	"droidscene/screen"
	"droidscene/sim"
)

// A kind is a sort of question.
type kind int

const (
	locate kind = iota
	absent
	holds
	fails
	kinds
)

var kindNames = [kinds]string{"locate", "absent target", "true statement", "false statement"}

type question struct {
	kind    kind
	text    string
	box     image.Rectangle // for locate
	anchors action.Anchors  // the right ones, if they are labelled
}

// A labelledScreen is one screen and what to ask about it. Its picture is loaded only when its turn comes.
type labelledScreen struct {
	name string
	load func() (*screen.Frame, []question, error)
}

const (
	sampleWidth   = 1080
	sampleScreens = 8
)

// sample asks a few questions of each kind about one of the simulator's screens.
func sample(seed uint64) labelledScreen {
	return labelledScreen{fmt.Sprint("screen ", seed+1), func() (*screen.Frame, []question, error) {
		s := sim.NewSample(seed, sampleWidth)
		first, middle, last := s.Targets[0], s.Targets[len(s.Targets)/2], s.Targets[len(s.Targets)-1]
		questions := []question{target(middle)}
		// Statements are true and false by turns, and the first is only about the title.
		for _, statement := range s.Statements[1:min(3, len(s.Statements))] {
			questions = append(questions, question{kind: map[bool]kind{true: holds, false: fails}[statement.True], text: statement.Text,
				anchors: action.Anchors{Given: true, All: statement.Anchors == nil, Boxes: statement.Anchors}})
		}
		questions = append(questions, target(first), target(last), question{kind: absent, text: "the Weather button"})
		return screen.FromImage(s.Image, screen.Info{Density: s.Density}), questions, nil
	}}
}

func target(t sim.Target) question {
	return question{locate, t.Name, t.Box, action.Anchors{Given: true, Boxes: t.Anchors}}
}

const (
	labelFile     = "labels.yaml"
	maxLabelBytes = 4 << 20
	maxPixels     = 40_000_000
	usualDensity  = 420
)

// A label is one entry of a folder's label file.
type label struct {
	Image           string             `yaml:"image"`
	Density         int                `yaml:"density"`
	Targets         map[string][]int   `yaml:"targets"`
	Absent          []string           `yaml:"absent"`
	TrueStatements  []string           `yaml:"true_statements"`
	FalseStatements []string           `yaml:"false_statements"`
	Anchors         map[string][][]int `yaml:"anchors"` // by a target's or a statement's text
}

// readFolder checks all of a folder's labels, so that a mistake costs no model calls.
func readFolder(folder string) ([]labelledScreen, error) {
	path := filepath.Join(folder, labelFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLabelBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; split the folder", path, maxLabelBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; a folder of screens needs a %s (see docs/models.md)", err, labelFile)
	}
	var labels []label
	if err := yaml.Load(data, &labels, yaml.WithKnownFields()); err != nil && len(bytes.TrimSpace(data)) > 0 {
		return nil, fmt.Errorf("%s: %w; want a list of {image, density, targets, absent, true_statements, false_statements, anchors}", path, err)
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s lists no screens", path)
	}
	var screens []labelledScreen
	var errs []error
	for i, l := range labels {
		s, err := l.read(folder)
		if screens = append(screens, s); err != nil {
			errs = append(errs, fmt.Errorf("%s: screen %d: %w", path, i+1, err))
		}
	}
	return screens, errors.Join(errs...)
}

func (l label) read(folder string) (labelledScreen, error) {
	path := filepath.Join(folder, l.Image)
	decodeConfig, decode := png.DecodeConfig, png.Decode
	switch strings.ToLower(filepath.Ext(l.Image)) {
	case ".png":
	case ".jpg", ".jpeg":
		decodeConfig, decode = jpeg.DecodeConfig, jpeg.Decode
	default:
		return labelledScreen{}, fmt.Errorf(`"image" must name a .png or .jpg file, not %q`, l.Image)
	}
	config, err := decodeFile(path, decodeConfig)
	switch pixels := config.Width * config.Height; {
	case err != nil:
		return labelledScreen{}, err
	case pixels == 0 || pixels > maxPixels:
		return labelledScreen{}, fmt.Errorf("%s is %dx%d; want at most %d pixels", l.Image, config.Width, config.Height, maxPixels)
	case l.Density < 0:
		return labelledScreen{}, fmt.Errorf(`"density" must be the device's pixels an inch, such as %d`, usualDensity)
	}
	questions, err := l.questions(image.Rect(0, 0, config.Width, config.Height))
	return labelledScreen{l.Image, func() (*screen.Frame, []question, error) {
		img, err := decodeFile(path, decode)
		if err != nil {
			return nil, nil, err
		}
		return screen.FromImage(img, screen.Info{Density: cmp.Or(l.Density, usualDensity)}), questions, nil
	}}, err
}

func (l label) questions(bounds image.Rectangle) ([]question, error) {
	var questions []question
	for _, name := range slices.Sorted(maps.Keys(l.Targets)) {
		box, err := boxWithin(bounds, name, l.Targets[name])
		if err != nil {
			return nil, err
		}
		questions = append(questions, question{kind: locate, text: name, box: box})
	}
	for k, texts := range [kinds][]string{absent: l.Absent, holds: l.TrueStatements, fails: l.FalseStatements} {
		for _, text := range texts {
			questions = append(questions, question{kind: kind(k), text: text})
		}
	}
	if len(questions) == 0 {
		return nil, errors.New("it has no targets or statements")
	}
	for _, text := range slices.Sorted(maps.Keys(l.Anchors)) {
		i := slices.IndexFunc(questions, func(q question) bool { return q.text == text && q.kind != absent })
		if i < 0 {
			return nil, fmt.Errorf(`"anchors" names %q, which is not one of its targets or statements`, text)
		}
		want := action.Anchors{Given: true, All: len(l.Anchors[text]) == 0 && questions[i].kind != locate}
		for _, edges := range l.Anchors[text] {
			box, err := boxWithin(bounds, text, edges)
			if err != nil {
				return nil, err
			}
			want.Boxes = append(want.Boxes, box)
		}
		questions[i].anchors = want
	}
	return questions, nil
}

func boxWithin(bounds image.Rectangle, name string, n []int) (box image.Rectangle, err error) {
	if len(n) == 4 {
		box = image.Rectangle{Min: image.Pt(n[0], n[1]), Max: image.Pt(n[2], n[3])}
	}
	if box.Empty() || !box.In(bounds) {
		err = fmt.Errorf("%q must be [left, top, right, bottom] within %dx%d, not %v", name, bounds.Dx(), bounds.Dy(), n)
	}
	return box, err
}

func decodeFile[T any](path string, decode func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	if value, err = decode(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}
