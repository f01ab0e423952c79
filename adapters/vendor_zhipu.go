package adapters

import "droidscene/ground"

var zhipuFamilies = []Family{
	{Name: "glm-v", Coords: thousandthsBox, Fields: thinkingSwitch, JSONMode: true, AnswersInThought: true},
	autoGLMFamily("auto-glm", autoGLM{chinese: true}),
	autoGLMFamily("auto-glm-multilingual", autoGLM{}),
}

func autoGLMFamily(name string, grammar autoGLM) Family {
	return Family{Name: name, Coords: thousandthsPoint, Image: ground.ImageRule{MaxPixels: 5_000_000},
		Map: mapLoosely, Locator: autoGLMLocator(grammar), Planner: grammar, MaxTokens: 3000, ReplanLimit: 100,
		Fields: func(Reasoning) map[string]any { return map[string]any{"top_p": 0.85, "frequency_penalty": 0.2} }}
}
