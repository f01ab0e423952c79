package adapters

import (
	"cmp"
	"image"
	"strings"

	"droidscene/adapters/reply"
	"droidscene/ground"
)

func init() {
	builtin(Family{Coords: thousandthsBox, Map: mapDoubao, JSONMode: true, AnswersInThought: true,
		Fields: func(r Reasoning) map[string]any { return withEffort(thinkingSwitch(r), r) }}, "doubao-vision", "doubao-seed")
	builtin(uiTARSFamily(thousandthsBox, ground.ImageRule{MaxPixels: 2700 * patch * patch}, uiTARSFirst, uiTARSLocator), "vlm-ui-tars")
	builtin(uiTARSFamily(thousandthsBox, ground.ImageRule{MaxPixels: 5120 * patch * patch}, uiTARSDoubao, nil), "vlm-ui-tars-doubao", "vlm-ui-tars-doubao-1.5")
	builtin(uiTARSFamily(pixelBox, ground.ImageRule{Snap: patch, MinPixels: 100 * patch * patch, MaxPixels: 16384 * patch * patch}, uiTARSOpen, uiTARSLocator), "vlm-ui-tars-1.5")
}

func uiTARSFamily(coords ground.Convention, rule ground.ImageRule, planner uiTARS, locator Locator) Family {
	return Family{Coords: coords, Image: rule, Map: mapDoubao, Planner: planner, Locator: locator, MaxTokens: 1024, ReplanLimit: 40}
}

// uiTARSLocator offers one action, since no prompt makes the open weights write another format.
var uiTARSLocator = pointLocator{textFirst: true, read: readUITARSClick, user: after(`You are a GUI agent on an Android phone. Click the element that the user names, and give no reasoning.

## Output Format
Action: ...

## Action Space
click(start_box='<|box_start|>(x1,y1)<|box_end|>')

## User Instruction
`)}

func readUITARSClick(text string) (reply.Location, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "click(") {
		text = "Action: " + strings.TrimSpace(text)
	}
	thought, calls, err := reply.ParseUITARS(text)
	switch {
	case err != nil:
		return reply.ParseLocation(strings.NewReplacer("<|box_start|>", "", "<|box_end|>", "").Replace(text), "bbox")
	case calls[0].Name == "click":
		return reply.At(calls[0].Args["start"]), nil
	}
	return reply.Location{Reason: cmp.Or(thought, chose(calls[0]))}, nil
}

// mapDoubao reads by count, since these models also write points, corners and stray numbers.
func mapDoubao(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error) {
	n, err := reply.NumbersIn(value)
	if err != nil {
		return image.Rectangle{}, err
	}
	switch len(n) {
	case 2, 3, 6, 7:
		n, c.Point = n[:2], true
	case 5:
		n = n[:4]
	case 8:
		n = []float64{n[0], n[1], n[4], n[5]}
	}
	return c.Box(n, l)
}
