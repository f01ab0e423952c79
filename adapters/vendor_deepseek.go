package adapters

import (
	"image"

	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

func init() {
	builtin(Family{Coords: thousandthsPoint, Map: mapDeepSeek, Locator: markerLocator{}, Fields: deepSeekFields, AnswersInThought: true}, "deepseek")
}

func deepSeekFields(r Reasoning) map[string]any {
	fields := withEffort(thinkingSwitch(r), r)
	if r.Mode == ReasoningOff {
		return fields
	}
	return withoutTemperature(fields)
}

// mapDeepSeek takes a point, or the box that a section is given as.
func mapDeepSeek(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	n, _ := reply.NumbersIn(value)
	c.Point = len(n) != 4
	return mapLoosely(value, c, l)
}

// markerLocator asks in the special tokens that DeepSeek grounds with.
type markerLocator struct{}

func (markerLocator) Sections() bool { return true }

func (markerLocator) Messages(s Search) []chat.Message {
	format := "Reply with the middle of the element, " + scaleWords(s.Coords) + ", and then one line of JSON:\n" +
		"<｜｜point｜｜>[[x,y]]<｜｜/point｜｜>\n"
	if s.Section {
		format = "Reply with one line for the element, one for each other thing that the description mentions, " + scaleWords(s.Coords) + ", and then one line of JSON:\n" +
			"<｜｜ref｜｜>name<｜｜/ref｜｜><｜｜box｜｜>[[left,top,right,bottom]]<｜｜/box｜｜>\n"
	}
	return s.messages(format + "{" + basisFields + "}\n" + notFoundFormat("point"))
}

func (markerLocator) Read(s Search, text string) (reply.Location, error) {
	return reply.ParseMarked(text, s.Section)
}
