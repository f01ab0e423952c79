package adapters

import (
	"image"

	"droidscene/adapters/reply"
	"droidscene/ground"
)

func init() {
	fractionPoint := ground.Convention{Point: true, Scale: 1}
	builtin(Family{Coords: fractionPoint, Map: mapKimi, JSONMode: true, AnswersInThought: true,
		Fields: func(r Reasoning) map[string]any { return withoutTemperature(thinkingSwitch(r)) }}, "kimi")
	builtin(Family{Coords: fractionPoint, Map: mapKimi, JSONMode: true, AnswersInThought: true, AlwaysReasons: true, ReplaysReasoning: true,
		Fields: func(r Reasoning) map[string]any { return withoutTemperature(withEffort(map[string]any{}, r)) }}, "kimi3")
}

// mapKimi takes numbers above 1 as pixels, which these models sometimes fall back on.
func mapKimi(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	n, err := reply.Numbers(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	if c.Point = len(n) != 4; c.Point {
		n = n[:min(2, len(n))]
	}
	if len(n) == 2 && max(n[0], n[1]) > 1 {
		c.Scale = 0
	}
	return c.Box(n, l)
}
