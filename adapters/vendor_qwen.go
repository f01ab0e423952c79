package adapters

import (
	"image"

	"droidscene/adapters/reply"
	"droidscene/ground"
)

// patch is the side of the squares that Qwen2.5-VL, and what is built on it, cuts a picture into.
const patch = 28

var qwenFamilies = append(
	named(Family{Coords: thousandthsBox, Fields: qwen3Fields, AnswersInThought: true}, "qwen3-vl", "qwen3", "qwen3.5", "qwen3.6"),
	Family{Name: "qwen2.5-vl", Coords: pixelBox, Map: mapQwen25,
		// Alibaba's service takes four times as much, but llama.cpp rescales anything larger.
		Image:  ground.ImageRule{Pad: patch, MaxPixels: 4096 * patch * patch},
		Fields: func(Reasoning) map[string]any { return map[string]any{"vl_high_resolution_images": true} }},
)

func qwen3Fields(r Reasoning) map[string]any {
	if r.Mode == ReasoningDefault {
		return nil
	}
	fields := map[string]any{"enable_thinking": r.Mode == ReasoningOn}
	if r.Budget > 0 {
		fields["thinking_budget"] = r.Budget
	}
	return fields
}

// mapQwen25 also takes a point, which this model means as the top left of a small box.
func mapQwen25(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	const side = 20
	n, err := reply.Numbers(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	if len(n) != 2 && len(n) != 3 {
		return c.Box(n[:min(4, len(n))], l)
	}
	box, err := c.Box([]float64{n[0], n[1], n[0], n[1]}, l)
	box.Max = box.Max.Add(image.Pt(side, side))
	return box.Intersect(image.Rectangle{Max: l.Content}), err
}
