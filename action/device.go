package action

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
)

var setDevice = &Def{Name: SetDevice, Effect: UnknownEffect, Blind: true, Strict: true,
	Help: "Change the device's settings until the scenario ends.",
	Params: []Param{
		{Name: "orientation", Kind: Choice, Choices: []string{"portrait", "landscape", "reversePortrait", "reverseLandscape"}, Help: "how the screen is turned"},
		{Name: "darkMode", Kind: Flag, Help: "whether the dark theme is on"},
		{Name: "locale", Kind: Name, Example: "de-DE", Help: "the app's language, such as de-DE"},
		{Name: "app", Kind: Name, Help: "the app whose locale to set; without it, the app under test"},
		{Name: "fontScale", Kind: Number, Min: 0.5, Max: 3, Help: "the size of text, where 1 is usual"},
		{Name: "network", Kind: Choice, Choices: []string{"on", "off", "wifi", "mobile"}, Renamed: map[string]string{"true": "on", "false": "off"},
			Help: "which networks are on: both, none or one"},
		{Name: "location", Kind: Name, Example: "0, 0", Help: `latitude and longitude, such as "52.52, 13.405"`},
	},
	Check: func(c Call) error {
		if c.Has("app") && !c.Has("locale") {
			return errors.New(`"app" says whose locale to set; add a "locale"`)
		}
		if len(c.Args) == 0 {
			return errors.New("needs something to set: orientation, darkMode, locale, fontScale, network or location")
		}
		if _, err := language.Parse(c.Text("locale")); c.Has("locale") && err != nil {
			return fmt.Errorf(`"locale" must be a language tag such as de-DE, not %.40q`, c.Text("locale"))
		}
		if _, _, err := ParseLocation(c.Text("location")); c.Has("location") {
			return err
		}
		return nil
	}}

// ParseLocation reads the location of a setDevice step, in degrees.
func ParseLocation(text string) (latitude, longitude float64, err error) {
	first, second, _ := strings.Cut(text, ",")
	latitude, latErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	longitude, lonErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if onEarth := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; latErr != nil || lonErr != nil || !onEarth {
		return 0, 0, fmt.Errorf(`"location" must be a latitude up to 90 and a longitude up to 180, such as "52.52, 13.405", not %.40q`, text)
	}
	return latitude, longitude, nil
}
