package script

import (
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	"go.yaml.in/yaml/v4"

	"droidscene/action"
)

var gherkinKeywords = []string{"Given ", "When ", "Then ", "And ", "But ", "Scenario:"}

// gherkin turns a scenario's Given and When lines into goals, and its Then lines into assertions.
// Cucumber's matcher says what each line is.
func (r *reader) gherkin(n *node) []Step {
	text := n.get(keyGherkin)
	if !text.isScalar() {
		r.fail(n, "%s takes text: lines that begin with Given, When, Then, And or But", keyGherkin)
		return nil
	}
	var steps []Step
	matcher, errorsBefore, key, titled := gherkin.NewMatcher(gherkin.DialectsBuiltin()), r.errorCount, "", false
	for i, written := range strings.Split(text.text, "\n") {
		line, at := gherkinLine(written), scalar(written, text.place)
		if text.raw != nil && text.raw.Style&yaml.LiteralStyle != 0 && at.place.Line+i < len(text.lines) {
			at.place.Line += 1 + i
			at.place.Column = 1 + max(0, strings.Index(text.lines[at.place.Line-1], strings.TrimSpace(written)))
		}
		if !r.countSize(at, len(n.pairs)) {
			break
		}
		if line.IsEmpty() || line.StartsWith("#") || line.StartsWith("@") {
			continue
		}
		if isTitle, _, _ := matcher.MatchScenarioLine(line); isTitle && line.StartsWith("Scenario:") && !titled && key == "" {
			titled = true
			continue
		}
		isStep, token, _ := matcher.MatchStepLine(line)
		if !isStep {
			r.fail(at, "this line is not a Gherkin step; write one Scenario of Given, When, Then, And and But, with no Feature, Background, outline or table")
			continue
		}
		switch strings.TrimSpace(token.Keyword) {
		case "Given", "When":
			key = action.Act
		case "Then":
			key = action.Assert
		}
		if key == "" {
			r.fail(at, "%q has no step before it to continue; begin with Given, When or Then", strings.TrimSpace(token.Keyword))
			continue
		}
		steps = append(steps, r.gherkinStep(n, pair{scalar(key, at.place), scalar(token.Text, at.place)}, strings.TrimSpace(written)))
	}
	if len(steps) == 0 && r.errorCount == errorsBefore {
		r.fail(text, "%s has no steps; begin each line with Given, When, Then, And or But", keyGherkin)
	}
	return steps
}

// gherkinLine gives a keyword the letter case that the matcher expects.
func gherkinLine(text string) *gherkin.Line {
	text = strings.TrimSpace(text)
	for _, keyword := range gherkinKeywords {
		if len(text) >= len(keyword) && strings.EqualFold(text[:len(keyword)], keyword) {
			text = keyword + text[len(keyword):]
		}
	}
	return &gherkin.Line{LineText: text, TrimmedLineText: text, LineNumber: 1}
}

// gherkinStep makes one step, which takes the options that stand beside the scenario.
func (r *reader) gherkinStep(n *node, head pair, source string) *Action {
	one := &node{place: head.key.place, pairs: []pair{head}}
	for _, p := range n.pairs {
		if p.key.text != keyGherkin && (head.key.text == action.Act || !strings.HasPrefix(p.key.text, "deep")) {
			one.pairs = append(one.pairs, p)
		}
	}
	step := r.action(one, head)
	step.Keep, step.Place.Source = step.Name != "", source
	return step
}
