package reply

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Plan is one round of the standard planner. It has an Action, an End or an Error.
type Plan struct {
	Thought, Log, Memory string
	Action               string
	Params               map[string]any // as written; nil if there were none
	Repaired             bool           // Params were not valid JSON
	End                  *End
	Error                string
	SubGoals             []SubGoal // the new list, if it changes
	Finished             []int     // the indexes of sub-goals just met
}

// An End is the model's claim that the task is over.
type End struct {
	Success bool
	Message string
}

// A SubGoal is one step of a longer plan.
type SubGoal struct {
	Index    int
	Finished bool
	Text     string // empty keeps the old text
}

var (
	completeTag = regexp.MustCompile(`(?is)<complete\s+success\s*=\s*["']?(true|false)["']?\s*(?:/>|>(.*?)</complete>)`)
	subGoalTag  = regexp.MustCompile(`(?is)<sub-goal\s+index\s*=\s*["']?(\d{1,4})["']?(?:\s+status\s*=\s*["']?(\w+)["']?)?\s*(?:/>|>(.*?)</sub-goal>)`)
)

// ParsePlan reads the standard planner's reply.
func ParsePlan(text string) (Plan, error) {
	answer := answerOf(text)
	params, _ := find(answer, "action-param-json")
	// Text to be typed may look like any tag.
	rest := params.removeFrom(answer)
	p := Plan{Thought: thoughtOf(text), Log: Tag(rest, "log"), Memory: Tag(rest, "memory"), Error: Tag(rest, "error"),
		SubGoals: subGoals(Tag(rest, "update-plan-content"))}
	for _, goal := range subGoals(Tag(rest, "mark-sub-goal-done")) {
		p.Finished = append(p.Finished, goal.Index)
	}
	// A note may quote a screen, and a screen may show anything.
	for _, name := range []string{"memory", "log", "thought"} {
		if note, _ := find(rest, name); note.closed {
			rest = note.removeFrom(rest)
		}
	}
	name, _, _ := strings.Cut(Tag(rest, "action-type"), "<")
	if name = strings.TrimSpace(name); name != "" && !strings.EqualFold(name, "null") {
		if strings.Count(lowerASCII(rest), "<action-type>") > 1 {
			return Plan{}, errSeveralActions
		}
		p.Action = name
		if err := p.readParams(params); err != nil {
			return Plan{}, fmt.Errorf("in <action-param-json>: %w", err)
		}
		return p, nil
	}
	if m := completeTag.FindStringSubmatch(rest); m != nil {
		p.End = &End{Success: strings.EqualFold(m[1], "true"), Message: strings.TrimSpace(m[2])}
	} else if p.Error == "" {
		return Plan{}, errors.New(`the reply has neither an action nor a whole <complete success="…"> element`)
	}
	return p, nil
}

func (p *Plan) readParams(params span) error {
	switch {
	case params.end > 0 && !params.closed && !whole(params.text):
		return errCutOff
	case params.text == "" || params.text == "null":
		return nil
	}
	object, repaired, err := readObject(params.text)
	if err != nil {
		return err
	}
	verbatim := ""
	if strings.EqualFold(p.Action, "Input") {
		if verbatim = "value"; repaired && strings.Contains(params.text, `\`) {
			// The repair guesses whether \n is a line break or part of a path.
			return errors.New("the JSON is not valid")
		}
	}
	p.Params, p.Repaired = tidyObject(object, verbatim), repaired
	return nil
}

func subGoals(text string) []SubGoal {
	var goals []SubGoal
	for _, m := range subGoalTag.FindAllStringSubmatch(text, -1) {
		index, _ := strconv.Atoi(m[1])
		goals = append(goals, SubGoal{Index: index, Finished: strings.EqualFold(m[2], "finished"), Text: strings.TrimSpace(m[3])})
	}
	return goals
}
