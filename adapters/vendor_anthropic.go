package adapters

import "droidscene/ground"

func init() {
	// Claude answers in the pixels of the picture after its own resizing. All its models leave one of this size alone.
	const side, patches = 1568, 1568
	builtin(Family{Coords: pixelBox, Image: ground.ImageRule{Pad: patch, MaxLong: side, MaxPixels: patches * patch * patch},
		OwnTemperature: true, Fields: claudeFields}, "claude")
}

func claudeFields(r Reasoning) map[string]any {
	switch {
	case r.Mode != ReasoningOn:
		return nil
	case r.Budget > 0:
		return map[string]any{"thinking": map[string]any{"type": "enabled", "budget_tokens": r.Budget}}
	}
	return map[string]any{"thinking": map[string]any{"type": "adaptive"}}
}
