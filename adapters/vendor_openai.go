package adapters

import "droidscene/ground"

// Azure, and the models that lack detail "original", shrink anything larger and answer in the smaller pixels.
var gptImage = ground.ImageRule{MaxShort: 768, MaxLong: 2048}

var openAIFamilies = []Family{
	{Name: "gpt-5", Coords: pixelBox, Image: gptImage, TokenField: "max_completion_tokens", JSONMode: true, OriginalDetail: true,
		Fields: func(r Reasoning) map[string]any { return gptFields(r, "none") }},
	{Name: "gpt-6", Coords: pixelBox, Image: gptImage, TokenField: "max_completion_tokens", JSONMode: true, OriginalDetail: true, AlwaysReasons: true,
		Fields: func(r Reasoning) map[string]any { return gptFields(r, "low") }},
}

func gptFields(r Reasoning, lowest string) map[string]any {
	r.Effort = r.level(lowest)
	fields := withEffort(map[string]any{}, r)
	if fields["reasoning_effort"] == "none" {
		return fields
	}
	// OpenAI rejects a temperature whenever the model reasons.
	return withoutTemperature(fields)
}
