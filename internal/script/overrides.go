package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/suggest"
)

// Overrides are options given outside the scenario, by dotted name, such as "android.deviceId".
// Fill them with Set.
type Overrides map[string]string

// Set checks and adds one flag, named without its dashes, in camelCase or kebab-case:
// "android.device-id", "android.scrcpyConfig.enabled". A later Set beats an earlier one.
func (o *Overrides) Set(name, value string) error {
	_, path, err := findOverride(name)
	if err != nil {
		return err
	}
	key := "android." + strings.Join(path, ".")
	r := newReader(Options{Overrides: Overrides{key: value}}).dryCopy()
	if r.override(blockOptions(r.out, new(*node))); len(r.errors) > 0 {
		return fmt.Errorf("--%s: %s", name, r.errors[0].Message)
	}
	put((*map[string]string)(o), key, value)
	return nil
}

// IsSwitch reports whether the flag, named as for Set, is true or false, and so may come without a value.
func IsSwitch(name string) bool {
	o, _, err := findOverride(name)
	return err == nil && o.Kind == action.Flag
}

// OverrideNames lists the flags that Set takes, for help and completion.
func OverrideNames() []string {
	var names []string
	for _, o := range androidOptions(newScenario(), nil) {
		names = append(names, "android."+o.Name)
	}
	for _, o := range agentOptions(newScenario()) {
		names = append(names, "agent."+o.Name)
	}
	return names
}

// findOverride returns a flag's option, and the keys that lead to it from a block.
func findOverride(name string) (o option, path []string, err error) {
	parts := strings.SplitN(name, ".", 3)
	find := func(options []option, written string) bool {
		i := slices.IndexFunc(options, func(o option) bool {
			return slices.ContainsFunc(append(o.Aliases, o.Name), func(name string) bool {
				return strings.EqualFold(name, strings.ReplaceAll(written, "-", ""))
			})
		})
		if i >= 0 {
			o, path = options[i], append(path, options[i].Name)
		}
		return i >= 0
	}
	if len(parts) > 1 && (parts[0] == "android" || parts[0] == "agent") && find(blockOptions(newScenario(), nil), parts[1]) {
		_, isMap := o.into.(*map[string]string)
		switch {
		case isMap && len(parts) == 3:
			return o, append(path, parts[2]), nil
		case isMap:
			return o, nil, errors.New("--" + name + " is a mapping; set one entry with --" + name + ".KEY")
		case len(parts) == 2 || find(o.fields, parts[2]):
			return o, path, nil
		}
	}
	return o, nil, fmt.Errorf("unknown option --%s%s", name, suggest.Hint(name, OverrideNames()))
}

// override reads the overrides as if they stood last in the file.
func (r *reader) override(options []option) {
	for _, name := range slices.Sorted(maps.Keys(r.Overrides)) {
		place := event.Place{File: "--" + name}
		n := scalar(r.Overrides[name], place)
		_, path, err := findOverride(name)
		if err != nil {
			r.fail(n, "%v", err)
		}
		for _, key := range slices.Backward(path) {
			n = mappingOf(scalar(key, place), n)
		}
		r.settings(n.pairs, options)
	}
}
