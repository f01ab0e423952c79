package adapters

import (
	"droidscene/adapters/chat"
	"droidscene/ground"
)

func init() {
	yFirst := ground.Convention{YFirst: true, Scale: 1000}
	// Google warns of loops and worse answers at a low temperature.
	builtin(Family{Coords: yFirst, OwnTemperature: true, Fields: geminiFields}, "gemini")
	builtin(Family{Coords: yFirst, AnswersInThought: true}, "gemma")
}

func geminiFields(r Reasoning) map[string]any {
	if r.Mode == ReasoningDefault {
		return nil
	}
	thinking := func(level string) any {
		return map[string]any{"google": map[string]any{"thinking_config": map[string]any{"thinking_level": level}}}
	}
	if level := r.level("minimal"); r.chosen() {
		return map[string]any{"extra_body": thinking(level)}
	}
	return map[string]any{"extra_body": chat.Fallbacks{thinking("minimal"), thinking("low")}}
}
