package match

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"strings"

	"droidscene/action"
	"droidscene/internal/match/format1"
)

// This file has the stored forms that docs/cache-format.md describes.

func (s setting) String() string {
	return fmt.Sprintf("%s %d,%d,%d,%d %x", s.Geometry(), s.area.Min.X, s.area.Min.Y, s.area.Max.X, s.area.Max.Y, s.activity)
}

// MarshalText implements [encoding.TextMarshaler].
func (p Fingerprint) MarshalText() ([]byte, error) {
	if p.old != nil {
		return fmt.Appendf(nil, "%v %x %x", p.setting, p.old.Hash, p.old.Caret), nil
	}
	data := appendTile(p.shades[:], p.keyboard)
	data = binary.AppendUvarint(data, uint64(len(p.carets)))
	for _, bar := range p.carets {
		data = appendBox(data, bar)
	}
	cells, top := cellsOf(p.inner(), p.density), 0
	for _, t := range p.tiles {
		box := cells.touching(t.box)
		data, top = appendTile(data, tile{box.Sub(image.Pt(0, top)), t.sketch}), box.Min.Y
	}
	return fmt.Appendf(nil, "%v %s", p.setting, base64.RawStdEncoding.EncodeToString(data)), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Fingerprint) UnmarshalText(text []byte) error {
	*p = Fingerprint{}
	var format, rest string
	_, err := fmt.Sscanf(string(text), "%dx%d@%d %s %d,%d,%d,%d %x %s", &p.size.X, &p.size.Y, &p.density, &format,
		&p.area.Min.X, &p.area.Min.Y, &p.area.Max.X, &p.area.Max.Y, &p.activity, &rest)
	p.lossy = format == "jpeg"
	if fields := strings.Fields(string(text)); err == nil && len(fields) == 6 {
		p.old = new(format1.Pixels)
		_, err = fmt.Sscanf(fields[4]+" "+fields[5], "%x %x", &p.old.Hash, &p.old.Caret)
	} else if err == nil {
		err = p.decode(rest)
	}
	// Only what is well formed comes out as it went in.
	if again, _ := p.MarshalText(); err != nil || string(again) != string(text) {
		*p = Fingerprint{}
		return fmt.Errorf("%.80q is not a frame's fingerprint", text)
	}
	return nil
}

var errMalformed = errors.New("malformed")

func (p *Fingerprint) decode(text string) error {
	data, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil || len(data) < len(p.shades) {
		return errMalformed
	}
	r := reader(data[copy(p.shades[:], data):])
	p.keyboard = r.tile()
	for range min(r.number(), maxBars) {
		p.carets = append(p.carets, r.box())
	}
	for cells, top := cellsOf(p.inner(), p.density), 0; len(r) > 0; {
		t := r.tile()
		t.box = t.box.Add(image.Pt(0, top))
		p.tiles, top = append(p.tiles, tile{cells.pixels(t.box), t.sketch}), t.box.Min.Y
	}
	return nil
}

func appendBox(data []byte, r image.Rectangle) []byte {
	for _, n := range [...]int{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

func appendTile(data []byte, t tile) []byte {
	return binary.LittleEndian.AppendUint64(appendBox(data, t.box), uint64(t.sketch))
}

// A reader yields zeros past its end.
type reader []byte

func (r *reader) number() int {
	n, length := binary.Uvarint(*r)
	if *r = (*r)[max(0, length):]; length <= 0 {
		*r = nil
	}
	return int(uint16(n))
}

func (r *reader) box() image.Rectangle {
	corner := image.Pt(r.number(), r.number())
	return image.Rectangle{corner, corner.Add(image.Pt(r.number(), r.number()))}
}

func (r *reader) tile() tile {
	box := r.box()
	var sum [8]byte
	*r = (*r)[copy(sum[:], *r):]
	return tile{box, sketch(binary.LittleEndian.Uint64(sum[:]))}
}

// tiles are stored as one text.
type tiles []tile

func (ts tiles) MarshalText() ([]byte, error) {
	var data []byte
	for _, t := range ts {
		data = appendTile(data, t)
	}
	return base64.RawStdEncoding.AppendEncode(nil, data), nil
}

func (ts *tiles) UnmarshalText(text []byte) error {
	data, err := base64.RawStdEncoding.AppendDecode(nil, text)
	for r := reader(data); len(r) > 0; {
		*ts = append(*ts, r.tile())
	}
	return err
}

type storedTarget struct {
	Frame    Fingerprint     `json:"frame,omitzero"`
	Window   uint32          `json:"window,omitempty"`
	Box      [4]int          `json:"box"`
	Evidence action.Evidence `json:"evidence,omitempty"`
	Anchored bool            `json:"anchored,omitempty"`
	Whole    bool            `json:"whole,omitempty"`
	Parts    tiles           `json:"parts,omitempty"`
	Peers    [4]int          `json:"peers,omitzero"`
	Around   tiles           `json:"around,omitempty"`
	Probes   [][4]int        `json:"probes,omitempty"`
	InBar    bool            `json:"inBar,omitempty"`
	Unique   bool            `json:"unique,omitempty"`
	Edges    []panelEdge     `json:"edges,omitempty"`
	Band     *format1.Band   `json:"band,omitempty"`
}

func sidesOf(r image.Rectangle) [4]int { return [4]int{r.Min.X, r.Min.Y, r.Max.X, r.Max.Y} }

func boxOf(sides [4]int) image.Rectangle { return image.Rect(sides[0], sides[1], sides[2], sides[3]) }

// MarshalJSON implements [json.Marshaler].
func (t Target) MarshalJSON() ([]byte, error) {
	s := storedTarget{Frame: t.Frame, Window: t.window, Box: sidesOf(t.box), Evidence: t.evidence,
		Anchored: t.anchored, Whole: t.whole, Peers: sidesOf(t.peers), Band: t.old}
	for _, p := range t.parts {
		s.Parts = append(s.Parts, p.whole, p.core)
	}
	if a := t.around; a != nil {
		s.Around, s.InBar, s.Unique, s.Edges = tiles{a.row, a.item, a.heading}, a.inBar, a.unique, t.panels
		for _, p := range a.probes {
			s.Probes = append(s.Probes, [4]int{p.at.X, p.at.Y, map[bool]int{true: 1}[p.down], p.contrast})
		}
	}
	return json.Marshal(s)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Target) UnmarshalJSON(data []byte) error {
	var s storedTarget
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*t = Target{Frame: s.Frame, window: s.Window, box: boxOf(s.Box), evidence: s.Evidence,
		anchored: s.Anchored, whole: s.Whole, peers: boxOf(s.Peers), panels: s.Edges, old: s.Band}
	for i := 1; i < len(s.Parts); i += 2 {
		t.parts = append(t.parts, part{s.Parts[i-1], s.Parts[i]})
	}
	if len(s.Around) == 3 && len(t.parts) > 0 {
		t.around = &surroundings{row: s.Around[0], item: s.Around[1], heading: s.Around[2], inBar: s.InBar, unique: s.Unique}
		for _, p := range s.Probes {
			t.around.probes = append(t.around.probes, probe{image.Pt(p[0], p[1]), p[2] == 1, p[3]})
		}
	}
	for _, e := range cmp.Or(s.Band, new(format1.Band)).Edges {
		t.panels = append(t.panels, e)
	}
	return nil
}
