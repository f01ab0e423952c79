package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// sides are left, top, right and bottom.
type sides [4]int

func (s sides) box() image.Rectangle { return image.Rect(s[0], s[1], s[2], s[3]) }

// A screenCase is one line of cases.jsonl: a target that is recorded on frame A and looked for on frame B.
type screenCase struct {
	App, A, B, Activity, Page, Label, Truth string
	Density                                 int
	Bars                                    [2]int
	KeyboardA                               sides  `json:"keyboard_a"`
	KeyboardB                               sides  `json:"keyboard_b"`
	WindowA                                 string `json:"window_a"`
	WindowB                                 string `json:"window_b"`
	SameScreen                              bool   `json:"same_screen"`
	Box, Expect, Tappable                   sides

	line int
}

func (c screenCase) inSight() bool {
	return c.Page != "other" && slices.Contains([]string{"unmoved", "moved", "sideways"}, c.Truth)
}

// A picture is decoded once, and kept until its last use.
type picture struct {
	rows []screen.Row
	uses int
}

// frame makes a new frame each time, so that no earlier work on it is reused.
func (s *score) frame(c screenCase, name string, keyboard sides, window string) (*screen.Frame, error) {
	p := s.pictures[name]
	if p.rows == nil {
		data, err := os.ReadFile(filepath.Join(s.folder, name))
		if err != nil {
			return nil, err
		}
		img, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		p.rows = screen.RowsOf(img)
	}
	if p.uses--; p.uses == 0 {
		delete(s.pictures, name)
	}
	return screen.New(p.rows, screen.Info{Density: c.Density, Activity: c.Activity, Window: cmp.Or(window, c.Activity),
		App: image.Rect(0, c.Bars[0], len(p.rows[0].Pix())/4, len(p.rows)-c.Bars[1]), Keyboard: keyboard.box()}), nil
}

// readPairs returns the cases of a folder, by pair of frames.
func readPairs(folder string) (pairs [][]screenCase, err error) {
	path := filepath.Join(folder, "cases.jsonl")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	index := map[[2]string]int{}
	for i, line := range bytes.Split(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c := screenCase{line: i + 1}
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, c.line, err)
		}
		pair := [2]string{c.A, c.B}
		if _, seen := index[pair]; !seen {
			index[pair], pairs = len(pairs), append(pairs, nil)
		}
		pairs[index[pair]] = append(pairs[index[pair]], c)
	}
	return pairs, nil
}

type rate struct{ hits, of int }

func (r *rate) add(hit bool) {
	if r.of++; hit {
		r.hits++
	}
}

func (r rate) String() string { return fmt.Sprintf("%d of %d", r.hits, r.of) }

// A score is how the replay rules did on a folder.
type score struct {
	folder   string
	pictures map[string]*picture

	followed, same           rate
	wrongFollows, wrongSames int
	byApp                    map[string]*rate
	misses                   map[string]int
	costs                    map[string][]float64
	wrong                    []string
}

func (s *score) timed(name string, work func()) {
	began := time.Now()
	work()
	s.costs[name] = append(s.costs[name], time.Since(began).Seconds()*1000)
}

// stored returns a move as a later run reads it from the cache, and its size there.
func stored(move replay.Move) (read replay.Move, size int, err error) {
	data, err := json.Marshal(move)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	return read, len(data), err
}

func (s *score) pair(cases []screenCase) error {
	c := cases[0]
	a, errA := s.frame(c, c.A, c.KeyboardA, c.WindowA)
	b, errB := s.frame(c, c.B, c.KeyboardB, c.WindowB)
	if err := errors.Join(errA, errB); err != nil {
		return fmt.Errorf("line %d: %w", c.line, err)
	}
	var move replay.Move
	s.timed("Comparing two captured frames, ms", func() { match.Changes(a, b) })
	s.timed("Taking a fingerprint, ms", func() { move.Frame = match.FingerprintOf(a) })
	read, size, err := stored(move)
	if err != nil {
		return err
	}
	s.costs["A stored fingerprint, kB"] = append(s.costs["A stored fingerprint, kB"], float64(size)/1000)
	var same bool
	s.timed("Checking a new frame against it, ms", func() { same = read.Frame.Check(b) == nil })
	s.timed("Finding where it differs, ms", func() { _, _ = read.Frame.Changes(b) })
	if c.SameScreen {
		s.same.add(same)
	} else if same {
		s.wrongSames++
		s.wrong = append(s.wrong, fmt.Sprintf("line %d: %s was taken for %s", c.line, c.B, c.A))
	}
	for _, c := range cases {
		if c.Box == (sides{}) {
			continue
		}
		spot := action.Spot{Box: c.Box.box(), Evidence: action.ByLabel, Anchors: action.Anchors{Given: true}}
		s.timed("Recording a target, ms", func() { move.Targets = map[string]match.Target{"": match.TargetOf(a, spot)} })
		if read, _, err = stored(move); err != nil {
			return err
		}
		s.timed("Looking for a target, ms", func() { spot.Box, err = read.Targets[""].Find(b, nil) })
		s.target(c, spot.Center(), err, same)
	}
	return nil
}

func (s *score) target(c screenCase, tap image.Point, miss error, sameFrame bool) {
	right := miss == nil && (tap.In(c.Expect.box()) || tap.In(c.Tappable.box()))
	if miss == nil && !right {
		s.wrongFollows++
		s.wrong = append(s.wrong, fmt.Sprintf("line %d: %q was followed to %v", c.line, c.Label, tap))
	}
	if !c.inSight() || sameFrame {
		return
	}
	s.followed.add(right)
	s.byApp[c.App] = cmp.Or(s.byApp[c.App], new(rate))
	s.byApp[c.App].add(right)
	if miss != nil {
		s.misses[miss.Error()]++
	}
}

// scoreScreens scores the replay rules on a folder of screenshots, which docs/performance.md describes.
func scoreScreens(out io.Writer, folder string) error {
	pairs, err := readPairs(folder)
	if err != nil {
		return err
	}
	s := score{folder: folder, pictures: map[string]*picture{},
		byApp: map[string]*rate{}, misses: map[string]int{}, costs: map[string][]float64{}}
	for _, cases := range pairs {
		for _, name := range [...]string{cases[0].A, cases[0].B} {
			s.pictures[name] = cmp.Or(s.pictures[name], new(picture))
			s.pictures[name].uses++
		}
	}
	for _, cases := range pairs {
		if err := s.pair(cases); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "Followed where the frame differs:")
	for _, app := range slices.Sorted(maps.Keys(s.byApp)) {
		fmt.Fprintf(out, "  %-12v %s\n", s.byApp[app], app)
	}
	fmt.Fprintln(out, "Missed because:")
	for _, reason := range slices.Sorted(maps.Keys(s.misses)) {
		fmt.Fprintf(out, "  %-12d %s\n", s.misses[reason], reason)
	}
	fmt.Fprintln(out, "Costs (median, 90th percentile):")
	for _, name := range slices.Sorted(maps.Keys(s.costs)) {
		costs := slices.Sorted(slices.Values(s.costs[name]))
		fmt.Fprintf(out, "  %5.1f %5.1f  %s\n", costs[len(costs)/2], costs[len(costs)*9/10], name)
	}
	for _, line := range s.wrong {
		fmt.Fprintln(out, "WRONG", line)
	}
	_, err = fmt.Fprintf(out, "followed %v, wrong %d; same %v, wrong %d\n", s.followed, s.wrongFollows, s.same, s.wrongSames)
	return err
}
