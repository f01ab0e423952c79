package adapters

import (
	"encoding/json"
	"image"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

type object = map[string]any

type vector struct {
	ID, Family, Kind, Variant, Reply         string
	Value                                    any
	Prepared, Content, Screen, Size, Resized [2]int
	Boxes                                    [][4]int
	Inner                                    [4]int
	Want                                     object
}

func eachVector(t *testing.T, file string, check func(*testing.T, vector)) {
	t.Parallel()
	data, err := os.ReadFile("../testdata/vectors/" + file)
	require.NoError(t, err)
	var vectors []vector
	require.NoError(t, json.Unmarshal(data, &vectors))
	require.NotEmpty(t, vectors)
	for _, v := range vectors {
		t.Run(v.ID, func(t *testing.T) { check(t, v) })
	}
}

// rejected checks the error of a case that wants one, and that there is none otherwise.
func (v vector) rejected(t *testing.T, err error) bool {
	if v.Want["error"] == nil {
		require.NoError(t, err)
		return false
	}
	require.Error(t, err)
	if kind := map[any]error{"range": ground.ErrRange, "order": ground.ErrOrder}[v.Want["error"]]; kind != nil {
		assert.ErrorIs(t, err, kind)
	}
	return true
}

func (v vector) layout() ground.Layout {
	return ground.Layout{Source: image.Rectangle{Max: size(v.Content)}, Content: size(v.Content), Prepared: size(v.Prepared)}
}

func size(s [2]int) image.Point           { return image.Pt(s[0], s[1]) }
func inclusive(r image.Rectangle) []int   { return []int{r.Min.X, r.Min.Y, r.Max.X - 1, r.Max.Y - 1} }
func halfOpen(box [4]int) image.Rectangle { return image.Rect(box[0], box[1], box[2]+1, box[3]+1) }

func placed(s action.Spot) object {
	return object{"box": inclusive(s.Box), "center": []int{s.Center().X, s.Center().Y}}
}

func sameJSON(t *testing.T, want, got any) {
	t.Helper()
	a, _ := json.Marshal(want)
	b, _ := json.Marshal(got)
	assert.JSONEq(t, string(a), string(b))
}

func setText(o object, key, text string) {
	if text != "" {
		o[key] = text
	}
}

func modelOf(t testing.TB, family string) *model {
	m, err := newModel(NewSlot("m", family, "http://127.0.0.1:1", ""), NewGate(Limits{}))
	require.NoError(t, err)
	return m
}

func viewOf(m *model, frame image.Point) View {
	rule := m.family.Image
	rule.MaxPixels = 0
	return View{rule.Fit(image.Rectangle{Max: frame}, 1), 160, &m.family}
}

func TestGroundingVectors(t *testing.T) {
	eachVector(t, "grounding.json", func(t *testing.T, v vector) {
		spot, err := modelOf(t, v.Family).family.spot(reply.Location{Value: v.Value}, v.layout())
		if !v.rejected(t, err) {
			sameJSON(t, v.Want, placed(spot))
		}
	})
}

func TestCropVectors(t *testing.T) {
	eachVector(t, "crop.json", func(t *testing.T, v vector) {
		var boxes []image.Rectangle
		for _, box := range v.Boxes {
			boxes = append(boxes, halfOpen(box))
		}
		area := ground.SearchArea(image.Rectangle{Max: size(v.Screen)}, boxes...)
		mapped := ground.ImageRule{}.Fit(area, 2).ToFrame(halfOpen(v.Inner))
		sameJSON(t, v.Want, object{"crop": []int{area.Min.X, area.Min.Y, area.Dx(), area.Dy()}, "mapped": inclusive(mapped)})
	})
}

func TestLocateVectors(t *testing.T) {
	eachVector(t, "locate.json", func(t *testing.T, v vector) {
		m := modelOf(t, v.Family)
		said, found, err := m.readLocated(Search{Section: v.Kind == "section", Coords: m.family.Coords}, v.Reply, v.layout())
		if v.rejected(t, err) {
			return
		}
		got := placed(found.Spot)
		for _, box := range found.references {
			list, _ := got["references"].([][]int)
			got["references"] = append(list, inclusive(box))
		}
		if said.Value == nil {
			got = object{"not_found": true, "message": said.Reason}
		}
		sameJSON(t, v.Want, got)
	})
}

func TestPlanningVectors(t *testing.T) {
	eachVector(t, "planning.json", func(t *testing.T, v vector) {
		p, err := reply.ParsePlan(v.Reply)
		if v.rejected(t, err) {
			return
		}
		got := object{}
		for key, text := range map[string]string{"thought": p.Thought, "log": p.Log, "memory": p.Memory, "model_error": p.Error} {
			setText(got, key, text)
		}
		if p.Params != nil {
			got["action"] = object{"type": p.Action, "param": p.Params}
		} else if p.Action != "" {
			got["action"] = object{"type": p.Action}
		}
		if p.End != nil {
			got["complete"] = object{"success": p.End.Success, "message": p.End.Message}
		}
		for _, g := range p.SubGoals {
			list, _ := got["sub_goals"].([]object)
			got["sub_goals"] = append(list, object{"index": g.Index, "description": g.Text, "status": map[bool]string{true: "finished", false: "pending"}[g.Finished]})
		}
		if p.Finished != nil {
			got["done"] = p.Finished
		}
		sameJSON(t, v.Want, got)

		m := modelOf(t, v.Family)
		_, err = standardPlanner{}.Read(Task{Goal: Goal{Actions: action.Builtin}, Coords: m.family.Coords, Inline: true}, v.Reply, viewOf(m, image.Pt(1080, 2400)))
		assert.NoError(t, err, "what parses also binds")
	})
}

func TestExtractVectors(t *testing.T) {
	eachVector(t, "extract.json", func(t *testing.T, v vector) {
		e, err := reply.ParseExtraction(v.Reply)
		if v.rejected(t, err) {
			return
		}
		got := object{"data": e.Data}
		if setText(got, "thought", e.Thought); e.Errors != nil {
			got["errors"] = e.Errors
		}
		sameJSON(t, v.Want, got)
	})
}

func assertPoint(t *testing.T, want any, v View, text string) {
	t.Helper()
	spot, err := v.Point(text)
	require.NoError(t, err)
	assert.InDeltaSlice(t, want, []int{spot.Center().X, spot.Center().Y}, 2)
}

func TestUITARSVectors(t *testing.T) {
	eachVector(t, "uitars.json", func(t *testing.T, v vector) {
		m := modelOf(t, map[string]string{"1.0": "vlm-ui-tars", "doubao": "vlm-ui-tars-doubao", "1.5": "vlm-ui-tars-1.5"}[v.Variant])
		view := viewOf(m, size(v.Size))
		if v.Variant == "1.5" {
			assert.Equal(t, size(v.Resized), m.family.Image.Fit(view.Layout.Source, 1).Prepared)
		}
		d, err := m.family.Planner.Read(Task{Goal: Goal{Actions: action.Builtin}}, v.Reply, view)
		if v.rejected(t, err) {
			return
		}
		assert.Equal(t, v.Want["thought"], d.Thought)
		_, calls, _ := reply.ParseUITARS(v.Reply)
		wanted := v.Want["actions"].([]any)
		require.Len(t, calls, len(wanted))
		for i, call := range calls {
			want, got := wanted[i].(object), object{"name": call.Name}
			for name, text := range call.Args {
				if got[name] = text; name == "start" || name == "end" {
					assertPoint(t, want[name], view, text)
					got[name] = want[name]
				}
			}
			sameJSON(t, want, got)
		}
	})
}

func TestAutoGLMVectors(t *testing.T) {
	eachVector(t, "autoglm.json", func(t *testing.T, v vector) {
		m := modelOf(t, "auto-glm")
		view := viewOf(m, size(v.Size))
		d, err := m.family.Planner.Read(Task{Goal: Goal{Actions: action.Builtin}}, v.Reply, view)
		if v.rejected(t, err) {
			return
		}
		assert.Equal(t, v.Want["thought"], d.Thought)
		_, call, _, _ := reply.ParseAutoGLM(v.Reply)
		want, got := v.Want["action"].(object), object{"name": call.Name}
		for name, text := range call.Args {
			switch name {
			case "duration":
				got["wait_ms"] = d.Moves[0].Call.Number("timeMs")
			case "element", "start", "end":
				assertPoint(t, want[name+"_px"], view, text)
				got[name], got[name+"_px"] = json.RawMessage(text), want[name+"_px"]
			default:
				got[name] = text
			}
		}
		sameJSON(t, want, got)
	})
}
