package adapters

import (
	"image"
	"slices"

	"droidscene/adapters/reply"
	"droidscene/ground"
)

var byteDanceFamilies = slices.Concat(
	named(Family{Coords: thousandthsBox, Map: mapDoubao, JSONMode: true, AnswersInThought: true,
		Fields: func(r Reasoning) map[string]any { return withEffort(thinkingSwitch(r), r) }}, "doubao-vision", "doubao-seed"),
	named(uiTARSFamily(thousandthsBox, ground.ImageRule{MaxPixels: 2700 * patch * patch}, uiTARSFirst), "vlm-ui-tars"),
	named(uiTARSFamily(thousandthsBox, ground.ImageRule{MaxPixels: 5120 * patch * patch}, uiTARSDoubao), "vlm-ui-tars-doubao", "vlm-ui-tars-doubao-1.5"),
	named(uiTARSFamily(pixelBox, ground.ImageRule{Snap: patch, MinPixels: 100 * patch * patch, MaxPixels: 16384 * patch * patch}, uiTARSOpen), "vlm-ui-tars-1.5"),
)

func uiTARSFamily(coords ground.Convention, rule ground.ImageRule, planner uiTARS) Family {
	return Family{Coords: coords, Image: rule, Map: mapDoubao, Planner: planner, MaxTokens: 1024, ReplanLimit: 40}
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
