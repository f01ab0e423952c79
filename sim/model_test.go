package sim

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/color"
	"image/jpeg"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ask returns the model's reply, or the status line of a failure.
func (c client) ask(model, system, words string, picture image.Image) string {
	var encoded bytes.Buffer
	require.NoError(c.t, imaging.Encode(&encoded, picture, imaging.JPEG, imaging.JPEGQuality(jpeg.DefaultQuality)))
	url := "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())
	body := toJSON(object{"model": model, "messages": []object{{"role": "system", "content": system},
		{"role": "user", "content": []object{{"type": "image_url", "image_url": object{"url": url}}, {"type": "text", "text": words}}}}})
	request, _ := http.NewRequest(http.MethodPost, c.Model.URL()+"/chat/completions", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+c.Getenv("MIDSCENE_MODEL_API_KEY"))
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	var completion struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if json.NewDecoder(response.Body).Decode(&completion); len(completion.Choices) == 0 { //nolint:errcheck // no choices either way
		return response.Status
	}
	return completion.Choices[0].Message.Content
}

// locate returns a target's box in the picture's pixels.
func (c client) locate(target string, picture image.Image) image.Rectangle {
	var reply struct{ BBox [4]int }
	require.NoError(c.t, json.Unmarshal([]byte(c.ask("sim/gpt-5", "Reply with JSON.", "Find: "+target, picture)), &reply))
	return image.Rect(reply.BBox[0], reply.BBox[1], reply.BBox[2]+1, reply.BBox[3]+1)
}

func (c client) extract(demand string, picture image.Image) string {
	return between(c.ask("sim", "Use <data-json>.", "<DATA_DEMAND>"+demand+"</DATA_DEMAND>", picture), "data-json")
}

func assertNear(t *testing.T, want, got image.Rectangle, by float64) {
	t.Helper()
	assert.InDeltaSlice(t, []int{want.Min.X, want.Min.Y, want.Max.X, want.Max.Y}, []int{got.Min.X, got.Min.Y, got.Max.X, got.Max.Y}, by)
}

func TestModelAnswersAboutThePictureItGets(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Ticket})
	right := c.Phone.Image()
	c.Phone.SetQuirks(Quirks{WrongDigit: true})
	wrong := c.Phone.Image()
	c.Phone.Show(Home)
	for _, width := range []int{150, 360, 500} {
		for picture, want := range map[*image.RGBA]string{right: `"€42.00"`, wrong: `"€43.00"`} {
			scaled := imaging.Resize(picture, width, 0, imaging.Linear)
			padded := imaging.Paste(imaging.New(width+19, scaled.Rect.Dy()+9, color.White), scaled, image.Point{})
			assert.Equal(t, want, c.extract("the total", padded), "%d wide", width)
		}
	}
	assert.Empty(t, c.Model.Unknown())
	assert.Equal(t, "null", c.extract("the total", imaging.New(360, 800, color.NRGBA{R: 255, B: 255, A: 255})))
	assert.NotEmpty(t, c.Model.Unknown())
}

func TestModelLocatesAmongLookAlikesAndInCrops(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Trains})
	picture, want := c.Phone.Image(), c.Phone.Box("Book button of Seville")
	assert.Equal(t, want, c.locate("the Book button next to Seville", picture))
	assert.Equal(t, c.Phone.Box("Book button of Nice"), c.locate("the cheapest Book button", picture))
	assert.Contains(t, c.ask("sim", "", "the Book button for Oslo", picture), `"bbox":[]`)

	area := image.Rect(41, 263, 360, 651)
	crop := imaging.Resize(imaging.Crop(picture, area), 2*area.Dx(), 0, imaging.Linear)
	want = want.Sub(area.Min)
	assertNear(t, image.Rectangle{want.Min.Mul(2), want.Max.Mul(2)}, c.locate("the Book button of Seville", crop), 3)

	area = c.Phone.Box("Book button of Seville").Inset(-24)
	crop = imaging.Resize(imaging.Crop(picture, area), 2*area.Dx(), 0, imaging.Linear)
	assertNear(t, crop.Rect.Inset(48), c.locate("the Book button of Seville", crop), 3)
}

func TestModelCannotReadABlankedField(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Profile})
	c.Phone.SetField("Name field", "Ada")
	box := c.Phone.Box("Name field")
	blanked := imaging.Paste(c.Phone.Image(), imaging.New(box.Dx(), box.Dy(), color.Gray{Y: 60}), box.Min)
	assert.Equal(t, `"███"`, c.extract("the Name field", blanked))
	assert.Equal(t, c.Phone.Box("Save button"), c.locate("the Save button", blanked))
}

func TestStatementsAndQuestions(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Ticket, Size: image.Pt(180, 400)})
	for demand, want := range map[string]string{
		`the screen shows "Booking confirmed"`: "true", `the screen does not show [Lisbon]`: "false", `"Porto" is not visible`: "true",
		`the total is "€42.00"`: "true", `the total is "42"`: "false", `the total contains '42'`: "true", `the toast says "Saved"`: "false",
		`the Done button is visible`: "true", `the spinner is not visible`: "true", `is the ticket screen shown?`: "true",
		`{"Number": "a number: the total"}`: `{"Number":42}`, `{"to": "the destination", "cost": "the total as a number"}`: `{"cost":42,"to":"Lisbon"}`,
	} {
		assert.Equal(t, want, c.extract(demand, c.Phone.Image()), demand)
	}
	assert.Contains(t, c.ask("sim", "<data-json> <evidence>", "the clock", c.Phone.Image()), "<evidence>status-bar</evidence>")
}

func TestUnknownWordingIsNotBlamedOnTheApp(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Ticket, Size: image.Pt(180, 400)})
	for _, test := range []struct{ format, words, want string }{
		{"<data-json>", `{"StatementIsTruthy": "the user is logged in"}`, notUnderstood},
		{"<data-json>", "the login button is visible", notUnderstood},
		{"<data-json>", `the banner says "Hi"`, notUnderstood},
		{"<data-json>", "the weather", notUnderstood},
		{"<data-json>", "the greeting is visible", notThere},
		{"<data-json>", "the profile screen is shown", notThere},
		{"<data-json>", "the balance", notThere},
		{"<action-type>", "buy me a ticket", notUnderstood},
		{"<action-type>", "turn on the dark theme", notUnderstood},
		{"bbox", "the login button", notUnderstood},
		{"bbox", "the Book button of Oslo", notThere},
	} {
		assert.Contains(t, c.ask("sim", test.format, test.words, c.Phone.Image()), test.want, test.words)
	}
}

func TestAnchorsAreGivenOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Trains})
	picture, row := c.Phone.Image(), c.Phone.Box("Seville row")
	assert.NotContains(t, c.ask("sim/gpt-5", "", "the Book button of Seville", picture), "anchors")
	assert.Contains(t, c.ask("sim/gpt-5", `"anchors"`, "the Search field", picture), `"anchors":[]`)
	assert.Contains(t, c.ask("sim/gpt-5", "<data-json><anchors>", `the screen does not show "Atlantis"`, picture), "<anchors>all</anchors>")
	var located struct{ Anchors [][4]int }
	require.NoError(t, json.Unmarshal([]byte(c.ask("sim/gpt-5", `"anchors"`, "the Book button of Seville", picture)), &located))
	require.Len(t, located.Anchors, 1)
	name := located.Anchors[0]
	assert.True(t, image.Rect(name[0], name[1], name[2], name[3]).In(row))
	assert.Equal(t, toJSON(located.Anchors), between(c.ask("sim/gpt-5", "<data-json><anchors>", `the screen shows "Seville"`, picture), "anchors"))
}

func TestDialects(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Home})
	const locate, goal = "the Map button", "open the map screen"
	for _, test := range [][4]string{
		{"qwen3-vl", `with "evidence"`, locate, `{"bbox":[45,551,482,615],"evidence":"label"}`},
		{"gemini", "", locate, `{"bbox":[551,45,615,482]}`},
		{"kimi", "", locate, `{"point":[0.263,0.583]}`},
		{"deepseek", "", locate, `<｜｜point｜｜>[[263,583]]<｜｜/point｜｜>`},
		{"qwen2.5-vl", "<action-type>", goal, `{"locate":{"bbox":[16,440,173,491],"prompt":"the Map button"}}`},
		{"vlm-ui-tars", "Thought: Action:", goal, `Action: click(start_box='<|box_start|>(263,583)<|box_end|>')`},
		{"vlm-ui-tars-doubao", "Thought: Action:", goal, `Action: click(point='<point>263 583</point>')`},
		{"auto-glm", `do(action="Swipe")`, goal, `<answer>do(action="Tap", element=[263,583])</answer>`},
	} {
		assert.Contains(t, c.ask("sim/"+test[0], test[1], test[2], c.Phone.Image()), test[3])
	}
}

func TestAGoalFindsItsWay(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Size: image.Pt(180, 400), Quirks: Quirks{Offer: true}})
	target := regexp.MustCompile(`"prompt":"the ([^"]+)"(?:.*"value":"([^"]+)")?`)
	for range 12 {
		reply := c.ask("sim", "<action-type>", `sign in as "ada@example.com" with password "pw", then book a ticket to Milan`, c.Phone.Image())
		if m := target.FindStringSubmatch(reply); m != nil {
			c.tap(m[1])
			c.exec("input text '%s'", m[2])
		} else if between(reply, "action-type") == "Scroll" {
			c.exec("input swipe 90 300 90 100 2000")
		} else {
			assert.Contains(t, reply, `<complete success="true">`)
			break
		}
	}
	assert.Equal(t, []string{"Milan"}, c.Phone.Facts().Bookings)
}

func TestScriptedRepliesComeFirst(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Size: image.Pt(90, 200)})
	c.Model.Script(Reply{Status: 429}, Reply{Content: "scripted"})
	c.Model.Intercept(func(r Request) Reply { return Reply{Content: string(r.Kind) + " on " + string(r.Screen)} })
	for _, want := range []string{"429 Too Many Requests", "scripted", "locate on launcher"} {
		assert.Equal(t, want, c.ask("sim", "", "the Railhop icon", c.Phone.Image()))
	}
	assert.Equal(t, 3, c.Model.Calls())
}

func TestSampleLabelsAreWhatTheModelSees(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	for seed := range uint64(2) {
		sample := NewSample(seed, 180)
		for _, target := range sample.Targets {
			assertNear(t, target.Box, c.locate(target.Name, sample.Image), 1)
		}
		for _, statement := range sample.Statements {
			assert.Equal(t, toJSON(statement.True), c.extract(statement.Text, sample.Image), statement.Text)
		}
	}
}

func TestSamplesHaveDistinctTargetsOnTheScreen(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		sample := NewSample(seed+1000, 36)
		require.GreaterOrEqual(t, len(sample.Targets), 5)
		for i, target := range sample.Targets {
			require.True(t, target.Box.In(sample.Image.Rect))
			for _, other := range sample.Targets[:i] {
				require.NotEqual(t, other.Name, target.Name)
				require.False(t, other.Box.Overlaps(target.Box), "seed %d: %s and %s", seed, other.Name, target.Name)
			}
		}
	}
}
