package adapters

import (
	"droidscene/adapters/chat"
	"droidscene/ground"
)

func init() {
	// Azure, and the models that lack detail "original", shrink anything larger and answer in the smaller pixels.
	gpt := Family{Coords: pixelBox, Image: ground.ImageRule{MaxShort: 768, MaxLong: 2048}, TokenField: "max_completion_tokens", JSONMode: true, OriginalDetail: true}
	gpt.Fields = func(r Reasoning) map[string]any { return gptFields(r, "none") }
	builtin(gpt, "gpt-5")
	gpt.Fields, gpt.AlwaysReasons = func(r Reasoning) map[string]any { return gptFields(r, "low") }, true
	builtin(gpt, "gpt-6")
}

func gptFields(r Reasoning, lowest string) map[string]any {
	r.Effort = r.level(lowest)
	fields := withEffort(map[string]any{}, r)
	if fields["reasoning_effort"] == "none" {
		return map[string]any{"reasoning_effort": chat.Fallbacks{"none", "minimal", "low"}}
	}
	// OpenAI rejects a temperature whenever the model reasons.
	return withoutTemperature(fields)
}
