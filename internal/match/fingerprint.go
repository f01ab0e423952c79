package match

import (
	"droidscene/action"
	"droidscene/internal/match/format1"
	"droidscene/screen"
)

// A Fingerprint is the stored form of a frame. The zero Fingerprint matches nothing.
type Fingerprint struct {
	_   [0]func() // two fingerprints of the same frame need not be equal
	old format1.Print
}

// FingerprintOf describes a frame. The work is done once for each frame.
func FingerprintOf(f *screen.Frame) Fingerprint { return Fingerprint{old: format1.PrintOf(f)} }

// IsZero reports whether p is the zero Fingerprint.
func (p Fingerprint) IsZero() bool { return p.old.IsZero() }

// Geometry is the frame's size, density and format, as text.
func (p Fingerprint) Geometry() string { return p.old.Geometry() }

// Check returns nil if f is the same frame, or else the reason.
func (p Fingerprint) Check(f *screen.Frame) error { return p.old.Check(f) }

// Changes returns where f differs from the stored frame, or an error if the two cannot be compared.
func (p Fingerprint) Changes(f *screen.Frame) (Areas, error) { return nil, p.old.Check(f) }

// Holds returns nil if an answer about the stored frame, with these anchors, is also one about f.
func (p Fingerprint) Holds(f *screen.Frame, anchors action.Anchors, live Areas) error {
	changes, err := p.Changes(f)
	if err != nil {
		return err
	}
	return holds(changes, anchors, live)
}

// Within returns nil if f differs from the stored frame only in live areas.
func (p Fingerprint) Within(f *screen.Frame, live Areas) error {
	changes, err := p.Changes(f)
	if err != nil {
		return err
	}
	return within(changes, live)
}

// MarshalText implements [encoding.TextMarshaler].
func (p Fingerprint) MarshalText() ([]byte, error) { return p.old.MarshalText() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Fingerprint) UnmarshalText(text []byte) error { return p.old.UnmarshalText(text) }
