package script

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"droidscene/event"
)

// Requires says which devices can run a scenario. The zero value takes any.
type Requires struct {
	API     int    `json:"api,omitempty"`
	MinAPI  int    `json:"min_api,omitempty"`
	MaxAPI  int    `json:"max_api,omitempty"`
	Model   string `json:"model,omitempty"`   // a pattern such as "Pixel*", in any letter case
	Release string `json:"release,omitempty"` // a pattern; "8" also takes "8.1.0"
}

// IsZero reports whether any device will do.
func (r Requires) IsZero() bool { return r == Requires{} }

// Matches reports whether the device meets every requirement.
func (r Requires) Matches(d event.Device) bool {
	return (r.API == 0 || d.API == r.API) && d.API >= r.MinAPI && (r.MaxAPI == 0 || d.API <= r.MaxAPI) &&
		like(r.Model, d.Model) && (like(r.Release, d.Release) || like(r.Release+".*", d.Release))
}

// adb lists a model with underscores where the device itself has spaces.
var plainName = strings.NewReplacer("_", " ", "/", " ")

func like(pattern, text string) bool {
	fold := func(s string) string { return plainName.Replace(strings.ToLower(s)) }
	return pattern == "" || doublestar.MatchUnvalidated(fold(pattern), fold(text))
}

// String describes the requirements: `API 30 or later, model "Pixel*"`.
func (r Requires) String() string {
	var parts []string
	add := func(format string, value any) {
		if value != 0 && value != "" {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add("API %d", r.API)
	add("API %d or later", r.MinAPI)
	add("API %d or earlier", r.MaxAPI)
	add("model %q", r.Model)
	add("Android %s", r.Release)
	return strings.Join(parts, ", ")
}
