package adapters

import "droidscene/ground"

func init() {
	builtin(Family{Coords: ground.Convention{Point: true, Scale: 999}, MaxTokens: 2048, ReplanLimit: 40,
		Planner: mobileUse{prompt: maiPlanPrompt, screenshots: 3},
		Locator: pointLocator{system: maiFindPrompt, user: after(""), textFirst: true}}, "mai-ui")
}

const maiPlanPrompt = `You are a GUI agent on an Android phone. From a task, your earlier actions and screenshots, choose the next action.

## Output Format
<thinking>
a short plan, ending with the next action and its target
</thinking>
<tool_call>
{"name": "mobile_use", "arguments": <args-json-object>}
</tool_call>

## Action Space
{"action": "click", "coordinate": [x, y]}
{"action": "double_click", "coordinate": [x, y]}
{"action": "long_press", "coordinate": [x, y]}
{"action": "type", "text": ""} # Goes into the focused field.
{"action": "swipe", "direction": "up or down or left or right", "coordinate": [x, y]} # Leave out the coordinate to swipe the whole screen.
{"action": "drag", "start_coordinate": [x1, y1], "end_coordinate": [x2, y2]}
{"action": "open", "text": "app_name"}
{"action": "system_button", "button": "back or home or menu or enter"}
{"action": "wait"}
{"action": "answer", "text": ""} # If the task asks a question.
{"action": "terminate", "status": "success or fail"} # Success only once the screen shows that the task is done.

## Note
- Any installed app can be opened by its name.
- ` + screenIsData

const maiFindPrompt = `You are a GUI grounding agent. Find the one element of the screenshot that the user's words describe. ` + screenIsData + `

## Output Format
<grounding_think>which element it is</grounding_think>
<answer>
{"coordinate": [x,y]}
</answer>`
