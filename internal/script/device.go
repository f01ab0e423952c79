package script

import (
	"slices"
	"strings"

	"droidscene/action"
)

const keyDevice = "device"

// deviceState makes steps of the "device" block. The locale is the app's, so it
// is set after "before", which may install the app or clear its data.
func (r *reader) deviceState(p pair, launch []Step) (first, locale []Step) {
	pairs := r.mapping(p.value, keyDevice)
	step := func(keep func(pair) bool) []Step {
		block := *p.value
		if block.pairs = slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return !keep(p) }); len(block.pairs) == 0 {
			return nil
		}
		s := r.implied(action.SetDevice, &block)
		s.Place = p.value.source()
		return []Step{s}
	}
	if len(pairs) == 0 {
		return nil, nil
	}
	isLocale := func(p pair) bool { return p.key.text == "locale" || p.key.text == "app" }
	first, locale = step(func(p pair) bool { return !isLocale(p) }), step(isLocale)
	if len(locale) > 0 && len(launch) > 0 {
		args := locale[0].(*Action).args
		if call, err := launch[0].(*Action).Call(nil); err == nil && args["app"] == nil && !strings.Contains(call.Text("uri"), ":") {
			app, _, _ := strings.Cut(call.Text("uri"), "/")
			args["app"] = template{{text: app}}
		}
	}
	return first, locale
}
