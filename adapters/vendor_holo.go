package adapters

import (
	"encoding/json"

	"droidscene/ground"
)

func init() {
	builtin(Family{Coords: thousandthsPoint, OnlyLocates: true, AnswersInThought: true, Fields: holoFields,
		Locator: holoLocator("from 0 to 1000")}, "holo")
	builtin(Family{Coords: ground.Convention{Point: true}, OnlyLocates: true, Image: ground.ImageRule{Snap: patch, MaxPixels: 4096 * patch * patch},
		Locator: holoLocator("in pixels")}, "holo-1.5")
}

func holoLocator(units string) pointLocator {
	schema := `{"type": "object", "required": ["x", "y"], "properties": {"x": {"type": "integer", "description": "from the left, ` + units +
		`"}, "y": {"type": "integer", "description": "from the top, ` + units + `"}}}`
	return pointLocator{
		user:   after("Give the position to click for one element of this screenshot, as JSON that fits this schema: " + schema + "\nThe element is:\n"),
		format: map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "click", "schema": json.RawMessage(schema)}}}
}

func holoFields(r Reasoning) map[string]any {
	if r.Mode == ReasoningDefault {
		return nil
	}
	return map[string]any{"chat_template_kwargs": map[string]any{"thinking": r.Mode == ReasoningOn}}
}
