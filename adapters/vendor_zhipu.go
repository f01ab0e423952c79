package adapters

import "droidscene/ground"

func init() {
	builtin(Family{Coords: thousandthsBox, Fields: thinkingSwitch, JSONMode: true, AnswersInThought: true}, "glm-v")
	builtin(autoGLMFamily(autoGLM{chinese: true}, autoGLMFindChinese), "auto-glm")
	builtin(autoGLMFamily(autoGLM{}, autoGLMFindEnglish), "auto-glm-multilingual")
}

func autoGLMFamily(grammar autoGLM, findPrompt string) Family {
	return Family{Coords: thousandthsPoint, Image: ground.ImageRule{MaxPixels: 5_000_000},
		Map: mapLoosely, Locator: pointLocator{system: findPrompt, user: after("Tap: "), read: readAutoGLMTap}, Planner: grammar, MaxTokens: 3000, ReplanLimit: 100,
		Fields: func(Reasoning) map[string]any { return map[string]any{"top_p": 0.85, "frequency_penalty": 0.2} }}
}
