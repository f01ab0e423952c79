package adapters

import (
	"image"

	"droidscene/adapters/reply"
	"droidscene/ground"
)

func init() {
	builtin(Family{Coords: thousandthsBox, Map: mapByCount, Fields: qwen3Fields, AnswersInThought: true}, "qwen3-vl", "qwen3", "qwen3.5", "qwen3.6")
	builtin(Family{Coords: pixelBox, Map: mapQwen25,
		// Alibaba's service and llama.cpp take more, but Ollama rescales anything larger.
		Image:  ground.ImageRule{Pad: patch, MaxPixels: 2 << 20},
		Fields: func(Reasoning) map[string]any { return map[string]any{"vl_high_resolution_images": true} }}, "qwen2.5-vl")
}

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

// mapByCount takes two numbers as a point, which Qwen3 writes even when it is asked for a box.
func mapByCount(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	numbers, _ := reply.Numbers(value)
	c.Point = len(numbers) == 2
	return mapStrictly(value, c, l)
}

// mapQwen25 also takes a point, which this model means as the top left of a small box.
func mapQwen25(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	const side = 20
	n, err := reply.Numbers(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	if c.Point || len(n) != 2 && len(n) != 3 {
		return c.Box(n[:min(4, len(n))], l)
	}
	box, err := c.Box([]float64{n[0], n[1], n[0], n[1]}, l)
	box.Max = box.Max.Add(image.Pt(side, side))
	return box.Intersect(image.Rectangle{Max: l.Content}), err
}
