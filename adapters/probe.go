package adapters

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"droidscene/action"
	"droidscene/ground"
)

// A Probe is a model's unread answer to "where is it?", for finding out which family reads it best.
type Probe struct {
	Reply    string
	Layout   ground.Layout
	Family   *Family // as configured; nil if there is none
	Reasoned bool    // the model thought first, although that is switched off
}

// Probe asks for a target as Locate does, but takes any reply. It also works with no family set.
func (m *Models) Probe(ctx context.Context, r Request, target string) (Probe, error) {
	if r.Frame == nil {
		return Probe{}, errNoFrame
	}
	asked := *m.locator
	p := Probe{Layout: asked.layout(r)}
	if asked.grounds {
		p.Family = &asked.family
	} else {
		asked.family.Coords = thousandthsBox
	}
	_, q := asked.searchQuestion(r, Search{Target: target}, p.Layout)
	q.read = func(string) error { return nil }
	answer, err := asked.ask(ctx, r, q)
	thought := answer.Reasoning != "" || asked.family.Planner == nil && strings.Contains(answer.Text, "</think>")
	p.Reply, p.Reasoned = answer.Text, thought && asked.slot.Reasoning == Reasoning{} && !asked.family.AlwaysReasons
	return p, err
}

// ReadAs returns the spot on the frame that the reply means in a family's terms.
func (p Probe) ReadAs(f Family) (action.Spot, error) {
	m := model{family: f.completed()}
	said, found, err := m.readLocated(Search{Coords: f.Coords}, p.Reply, p.Layout)
	if err == nil && said.Value == nil {
		err = &NotFoundError{Target: "it", Reason: said.Reason}
	}
	return found.Spot, err
}

// Describe lists each model with its work and its server, for people. It holds no secret.
func (m *Models) Describe() []string {
	var lines []string
	for i, each := range m.all() {
		if i > 0 && each == m.locator {
			continue
		}
		family := "no family"
		if each.family.Name != "" {
			family = "family " + each.family.Name
		}
		if each.grounds {
			family += fmt.Sprintf(", coordinates %v", each.family.Coords)
		}
		server, _ := url.Parse(each.slot.BaseURL) // New has checked it
		lines = append(lines, fmt.Sprintf("%s%s at %s (%s)", []string{"", "planning: ", "insight: "}[i], each.slot.Model, server.Host, family))
	}
	return lines
}
