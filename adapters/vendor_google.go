package adapters

import "droidscene/ground"

var googleFamilies = []Family{{Name: "gemini", Coords: ground.Convention{YFirst: true, Scale: 1000}, Fields: geminiFields}}

func geminiFields(r Reasoning) map[string]any {
	if r.Mode == ReasoningDefault {
		return nil
	}
	thinking := map[string]any{"include_thoughts": true, "thinking_level": r.level("minimal")}
	return map[string]any{"extra_body": map[string]any{"google": map[string]any{"thinking_config": thinking}}}
}
