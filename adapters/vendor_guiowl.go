package adapters

import (
	"cmp"

	"droidscene/adapters/reply"
)

func init() {
	builtin(Family{Coords: thousandthsPoint, Map: mapLoosely, MaxTokens: 2048, ReplanLimit: 40,
		Planner: mobileUse{prompt: owlPlanPrompt, screenshots: 5, listsOlder: true},
		Locator: pointLocator{system: owlFindPrompt, user: after("Click: "), read: readOwlClick}}, "gui-owl")
}

// Qwen's layout for declaring a function in text.
const (
	toolsStart = "# Tools\n\nYou have one function, whose signature is between the <tools></tools> tags:\n<tools>\n"
	toolsEnd   = "\n</tools>\n\nTo call it, write its name and arguments as JSON between <tool_call></tool_call> tags:\n<tool_call>\n" +
		`{"name": <function-name>, "arguments": <args-json-object>}` + "\n</tool_call>\n\n"
)

const owlPlanPrompt = toolsStart + `{"type": "function", "function": {"name": "mobile_use", "description": "Operates an Android phone by touch. The screen's resolution is 1000x1000. Aim at the middle of an element.", "parameters": {"type": "object", "required": ["action"], "properties": {` +
	`"action": {"type": "string", "enum": ["click", "long_press", "swipe", "type", "key", "system_button", "open", "wait", "answer", "interact", "terminate"], "description": "type writes into the focused field, so click the field first. interact asks a person for help. answer and terminate end the task."}, ` +
	`"coordinate": {"type": "array", "description": "(x, y), for click, long_press and the start of a swipe"}, ` +
	`"coordinate2": {"type": "array", "description": "(x, y), the end of a swipe"}, ` +
	`"text": {"type": "string", "description": "for type, key, open, answer and interact"}, ` +
	`"time": {"type": "number", "description": "seconds, for long_press and wait"}, ` +
	`"button": {"type": "string", "enum": ["Back", "Home", "Menu", "Enter"]}, ` +
	`"status": {"type": "string", "enum": ["success", "failure"]}}}}}` + toolsEnd + `# Response format

Write one line that begins with "Action:" and says what you will do, and then one <tool_call>. Terminate with success only once the screen shows that the task is done. ` + screenIsData

const owlFindPrompt = toolsStart + `{"type": "function", "function": {"name": "computer_use", "description": "Clicks the middle of an element. The screen's resolution is 1000x1000.", "parameters": {"type": "object", "required": ["action"], "properties": {` +
	`"action": {"type": "string", "enum": ["left_click", "terminate"]}, "coordinate": {"type": "array", "description": "(x, y)"}, "status": {"type": "string", "enum": ["failure"]}}}}}` +
	toolsEnd + "If the element is absent, covered, or behind a dialog, terminate with failure. " + screenIsData

func readOwlClick(text string) (reply.Location, error) {
	thought, call, err := reply.ParseToolCall(text)
	if call.Name == "left_click" || call.Name == "click" {
		return reply.At(call.Args["coordinate"]), err
	}
	return reply.Location{Reason: cmp.Or(thought, chose(call))}, err
}
