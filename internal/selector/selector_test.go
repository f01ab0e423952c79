package selector

import (
	"encoding/json"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/secret"
)

// shop has two products, a sold-out one between them, a setting, a disabled button and a link under the keyboard.
func shop() *Hierarchy {
	var views []adb.View
	add := func(depth int, id, text string, x, y, w, h int) *adb.View {
		views = append(views, adb.View{Depth: depth, ID: "app:id/" + id, Text: text, Enabled: true, Bounds: image.Rect(x, y, x+w, y+h)})
		return &views[len(views)-1]
	}
	list := add(0, "list", "", 0, 0, 400, 900)
	list.Scrollable, list.Enabled = true, false
	for i, name := range []string{"Tea", "Jam", "Oat\u00a0milk 1.5"} {
		add(1, "card"+name[:3], "", 0, i*100, 400, 100)
		add(2, "name"+name[:3], name, 0, i*100+10, 400, 40)
		if name != "Jam" {
			add(2, "add"+name[:3], "Add", 300, i*100+20, 90, 60).Clickable = true
		}
	}
	add(1, "row", "", 0, 300, 400, 100).Clickable = true
	add(2, "wifi", "Wi‑Fi", 0, 320, 100, 40)
	toggle := add(2, "switch", "", 300, 320, 80, 40)
	toggle.Checkable, toggle.Checked = true, true
	pay := add(1, "pay", "", 0, 400, 400, 100)
	pay.Clickable, pay.Enabled = true, false
	add(2, "payLabel", "\u200eDon’t pay", 150, 430, 100, 40)
	add(1, "link", "Help", 0, 800, 400, 100)
	return NewHierarchy(views, func(p image.Point) bool { return p.Y > 700 })
}

func parse(t *testing.T, written string) *Selector {
	var args action.Args
	require.NoError(t, json.Unmarshal([]byte(written), &args))
	call, err := action.New(action.TapOn, args)
	require.NoError(t, err)
	secrets := secret.NewValues(secret.NewRedactor())
	secrets.Add("SIZE", "1.5")
	secrets.Add("DOTS", "T..")
	s, err := New(call, secrets)
	require.NoError(t, err)
	return s
}

func TestWhichViewIsChosen(t *testing.T) {
	for written, want := range map[string]string{
		`{"text": "don't PAY"}`: "payLabel", `{"contains": "oat milk"}`: "nameOat", `{"matches": "^Oat milk \\d"}`: "nameOat", `{"matches": "^Don't"}`: "payLabel",
		`{"matches": "k ${SIZE}$"}`: "nameOat", `{"id": "wifi"}`: "wifi", `{"idMatches": "^add.a"}`: "addOat", `{"text": "Add", "index": 1}`: "addOat",
		`{"text": "Add", "rightOf": "Tea"}`: "addTea", `{"text": "Add", "rightOf": {"contains": "milk"}}`: "addOat", `{"idMatches": "name", "leftOf": {"id": "addOat"}}`: "nameOat",
		`{"text": "Add", "below": "Jam"}`: "addOat", `{"text": "Add", "above": "Wi-Fi"}`: "addOat", `{"text": "Add", "above": "Wi-Fi", "index": 1}`: "addTea",
		`{"text": "Add", "within": {"id": "cardTea"}}`: "addTea", `{"text": "Wi-Fi", "checked": true}`: "wifi", `{"checked": true, "rightOf": "Wi-Fi"}`: "switch",
		`{"idMatches": "card|list", "containing": "Jam"}`: "cardJam", `{"text": "Add", "firstMatch": true}`: "addTea",
		`{"contains": "pay", "enabled": false}`: "payLabel", `{"text": "Tea", "enabled": true, "selected": false, "focused": false}`: "nameTea",
	} {
		s := parse(t, written)
		if found := s.Find(shop()); assert.NotEmpty(t, found, written) {
			view, err := s.Choose(found)
			assert.NoError(t, err, written)
			assert.Equal(t, "app:id/"+want, view.ID, written)
		}
	}
}

func TestWhatMatchesNothingSaysWhy(t *testing.T) {
	for written, want := range map[string]string{
		`{"text": "Help"}`: "", `{"matches": "${DOTS}"}`: "", `{"text": "Teaa"}`: `did you mean "Tea"?`, `{"text": "Add", "rightOf": "Jam"}`: "2 would match",
		`{"text": "Add", "below": "Jamm"}`: `no view has the text "Jamm"; did you mean "Jam"?`, `{"text": "Wi-Fi", "checked": false}`: "1 would match",
		`{"text": "Tea", "checked": false}`: "no switch or checkbox", `{"contains": "pay", "enabled": true}`: "1 would match", `{"text": "Tea", "id": "x"}`: "not the rest",
	} {
		s := parse(t, written)
		assert.Empty(t, s.Find(shop()), written)
		assert.Contains(t, s.Hint(shop()), want, written)
	}
}

func TestAChoiceIsNeverAGuess(t *testing.T) {
	for _, written := range []string{`{"text": "Add"}`, `{"text": "Add", "within": {"id": "list"}}`, `{"text": "Add", "rightOf": {"idMatches": "name"}}`} {
		s := parse(t, written)
		_, err := s.Choose(s.Find(shop()))
		assert.ErrorContains(t, err, "choose one with index", written)
	}
}

func TestOnlyATextIsPutInWords(t *testing.T) {
	assert.Contains(t, parse(t, `{"text": "Later", "timeout": 5}`).AsTarget(), `"Later"`)
	assert.Empty(t, parse(t, `{"text": "Later", "enabled": true}`).AsStatement())
}
