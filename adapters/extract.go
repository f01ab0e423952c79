package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

const extractPrompt = `You read data off a screenshot of an Android device, for a test. Report only what is visible, and never guess. ` + screenIsData + `
If the demand is a JSON object, answer with the same keys, each holding what its text asks for. Otherwise answer with the bare value that it describes.
A statement is true only if the screen shows that all of it holds; check numbers and names character by character. It always gets a JSON true or false. A blanked field, or text such as ${NAME}, is a secret that you cannot see.
If other data is not there, answer null and add <errors>["why"]</errors>.

Reply in this form:
<thought>what you see that decides it, in one short sentence%s</thought>
<data-json>the answer, as JSON</data-json>
<evidence>app|status-bar|clock</evidence>
%sThe evidence is clock if the answer depends on today's date or the time, status-bar if it depends on the system's status or navigation bar, and otherwise app.%s`

// queryPrompt asks for anchors only if their coordinates can be read.
func queryPrompt(language string, anchored bool, c ground.Convention) string {
	var element, words string
	if anchored {
		element = "<anchors>[" + numberNames(boxes(c)) + ", …]</anchors>\n"
		words = "\nThe anchors box each thing that you read, " + scaleWords(c) + ". For an absence, a count or an order, write <anchors>all</anchors>."
	}
	return fmt.Sprintf(extractPrompt, inLanguage(language), element, words)
}

// A typed query is a demand with one key.
var typedDemands = map[QueryType]struct{ key, lead string }{
	Statement: {"StatementIsTruthy", "true or false, whether this statement holds: "},
	Boolean:   {"Boolean", "true or false: "},
	Number:    {"Number", "a number: "},
	String:    {"String", "a string: "},
}

// Extract answers a question about the request's frame.
func (m *Models) Extract(ctx context.Context, r Request, q Query) (Answer, error) {
	parts, err := references(ctx, q.Prompt)
	if err != nil {
		return Answer{}, err
	}
	var layout ground.Layout
	anchored, coords := m.insight.drawsBoxes() && !q.NoScreenshot, m.insight.family.Coords
	switch {
	case q.NoScreenshot:
		parts = append(parts, chat.Text("There is no screenshot this time: answer from the demand alone."))
	case r.Frame == nil:
		return Answer{}, errNoFrame
	default:
		layout = m.insight.layout(r)
		if parts = append(parts, screenshot(r.Frame, layout)); anchored && coords.Scale == 0 {
			parts = append(parts, chat.Text(sizeWords(layout.Prepared)))
		}
	}
	demand, err := q.demand()
	if err != nil {
		return Answer{}, err
	}
	var said reply.Extraction
	var value any
	_, err = m.insight.ask(ctx, r, question{kind: "query", coordinates: anchored,
		messages: []chat.Message{
			chat.System(queryPrompt(m.language, anchored, coords) + background(r.Context)),
			chat.User(append(parts, chat.Text("<DATA_DEMAND>\n"+demand+"\n</DATA_DEMAND>"))...)},
		read: func(text string) (err error) {
			if said, err = reply.ParseExtraction(text); err == nil {
				value, err = q.Type.convert(said)
			}
			if err == nil && len(said.Errors) > 0 && value != nil && (q.Type != Statement || value == true) {
				return fmt.Errorf("it has both an answer and <errors> (%.200s): give only one of them", strings.Join(said.Errors, "; "))
			}
			return err
		}})
	if err != nil {
		return Answer{}, err
	}
	why := strings.Join(said.Errors, "; ")
	switch {
	case why == "":
		answer := Answer{Value: value, Thought: said.Thought, Evidence: evidence(said.Evidence, action.ByApp, action.ByStatusBar, action.ByClock)}
		// Every answer rests on something, so an empty list says nothing.
		if anchored && (said.Anchors.All || len(said.Anchors.Places) > 0) {
			answer.Anchors = m.insight.family.anchors(said.Anchors, layout)
		}
		return answer, nil
	case q.Type == Statement:
		// What cannot be seen does not hold, and a wait for it should go on.
		return Answer{Value: false, Thought: cmp.Or(said.Thought, why)}, nil
	}
	return Answer{}, fmt.Errorf("the model could not read that off the screen: %s", why)
}

func inLanguage(language string) string {
	if language == "" {
		return ""
	}
	return ", in " + language
}

func (q Query) demand() (string, error) {
	fields := q.Fields
	if typed, ok := typedDemands[q.Type]; ok {
		fields = map[string]any{typed.key: typed.lead + q.Prompt.Text}
	}
	if len(fields) == 0 {
		return q.Prompt.Text, nil
	}
	return plainJSON(fields)
}

// plainJSON leaves <, > and & as they are, for a model to read.
func plainJSON(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSpace(out.String()), err
}

// convert returns a value of exactly the type, or nil if the model said why there is none.
func (t QueryType) convert(said reply.Extraction) (any, error) {
	typed, isTyped := typedDemands[t]
	if !isTyped {
		return said.Data, nil
	}
	value := said.Written
	if object, isObject := value.(map[string]any); isObject {
		value = field(object, typed.key, "result")
	}
	if value == nil && len(said.Errors) > 0 {
		return nil, nil
	}
	text, isScalar := scalarText(value)
	switch {
	case !isScalar:
	case t == String:
		return text, nil
	case t == Number:
		if n, ok := reply.Number(text); ok {
			return n, nil
		}
	case strings.EqualFold(text, "true"):
		return true, nil
	case strings.EqualFold(text, "false"):
		return false, nil
	}
	want, _, _ := strings.Cut(strings.TrimSuffix(typed.lead, ": "), ",")
	return nil, fmt.Errorf("<data-json> must hold an object whose %q is %s", typed.key, want)
}

func field(object map[string]any, names ...string) any {
	for _, name := range names {
		if value, ok := object[name]; ok {
			return value
		}
	}
	return nil
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, bool, json.Number:
		return strings.TrimSpace(fmt.Sprint(value)), true
	}
	return "", false
}
