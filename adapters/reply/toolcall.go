package reply

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var toolCallLabels = regexp.MustCompile(`(?im)</?think(?:ing)?>|^\s*(?:Thought|Action)[:：]`)

// ParseToolCall reads the one <tool_call> of a model that is built on Qwen. The call's Name is its "action" argument.
func ParseToolCall(text string) (thought string, call Call, err error) {
	answer := afterReasoning(text)
	element, found := find(answer, "tool_call")
	if !found {
		return "", Call{}, errors.New("the reply has no <tool_call> element")
	}
	if _, another := find(element.removeFrom(answer), "tool_call"); another {
		return "", Call{}, errSeveralActions
	}
	if !element.closed && !whole(element.text) {
		return "", Call{}, errCutOff
	}
	object, repaired, err := readObject(element.text)
	if err != nil {
		return "", Call{}, fmt.Errorf("in <tool_call>: %w", err)
	}
	if inner, isText := object["arguments"].(string); isText && !repaired {
		object["arguments"], repaired, _ = readObject(inner)
	}
	arguments, _ := object["arguments"].(map[string]any)
	call.Args = map[string]string{}
	for name, value := range arguments {
		if value != nil {
			call.Args[name] = fmt.Sprint(value)
		}
	}
	if call.Name = call.Args["action"]; call.Name == "" {
		return "", Call{}, errors.New(`the <tool_call> needs "arguments" with an "action"`)
	}
	if repaired && call.Name == "type" {
		// A repair guesses where the text ends, and what its backslashes mean.
		return "", Call{}, errors.New("in <tool_call>: the JSON is not valid")
	}
	before := text[:len(text)-len(answer)+element.start]
	return strings.Join(strings.Fields(toolCallLabels.ReplaceAllString(before, " ")), " "), call, nil
}
