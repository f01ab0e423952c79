package stats

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"droidscene/event"
)

// mostMisses is how many steps Trends lists.
const mostMisses = 10

// Trends sums up several runs.
type Trends struct {
	Runs      int        `json:"runs"`
	Scenarios []Scenario `json:"scenarios"` // the least reliable first
	Misses    []Miss     `json:"misses"`    // the most frequent first
}

// A Scenario is one scenario's results over the runs.
type Scenario struct {
	scenarioKey
	Name    string   `json:"name"`
	Results []Result `json:"results"` // the oldest first; skipped and interrupted runs have none
	Passed  int      `json:"passed"`  // the flaky ones too
	Flaky   int      `json:"flaky"`
	// Took is the median time. Calls and Tokens are means, since they add up to the bill.
	Took   event.Millis `json:"median_ms"`
	Calls  float64      `json:"mean_calls"`
	Tokens float64      `json:"mean_tokens"`
}

// A Result is how a scenario ended once, and what all its attempts cost.
type Result struct {
	Time   time.Time    `json:"time"`
	Status event.Status `json:"status"`
	Flaky  bool         `json:"flaky,omitempty"`
	Took   event.Millis `json:"ms"`
	Calls  int          `json:"calls"`
	Tokens int          `json:"tokens"`
}

// A Miss is a step that was not replayed, with its most frequent reason.
type Miss struct {
	scenarioKey
	miss
	Times int `json:"times"` // in how many of its scenario's results
	Of    int `json:"of"`
	// Scenarios is how many scenarios the figures are summed over, if several. The Miss then names none of them.
	Scenarios int `json:"scenarios,omitempty"`
}

type stepKey struct {
	scenarioKey
	step string // its words, which outlast edits above it
}

// sum takes runs with the oldest first. It keeps each scenario's misses apart, so that scenarios can still be picked out.
func sum(runs []run) Trends {
	scenarios, misses, reasons := map[scenarioKey]Scenario{}, map[stepKey]Miss{}, map[stepKey]map[string]int{}
	for _, run := range runs {
		for _, r := range run.Results {
			scenarios[r.scenarioKey] = Scenario{scenarioKey: r.scenarioKey, Name: r.Name, Results: append(scenarios[r.scenarioKey].Results, r.Result)}
			counted := map[string]bool{}
			for _, m := range r.Misses {
				if counted[m.Step] {
					continue
				}
				counted[m.Step] = true
				key := stepKey{r.scenarioKey, m.Step}
				if reasons[key] == nil {
					reasons[key] = map[string]int{}
				}
				reasons[key][m.Why]++
				if usual := misses[key].Why; reasons[key][usual] > reasons[key][m.Why] {
					m.Why = usual
				}
				misses[key] = Miss{scenarioKey: r.scenarioKey, miss: m, Times: misses[key].Times + 1}
			}
		}
	}
	trends := Trends{Runs: len(runs), Scenarios: []Scenario{}, Misses: []Miss{}}
	for s := range maps.Values(scenarios) {
		trends.Scenarios = append(trends.Scenarios, s.withTotals())
	}
	for m := range maps.Values(misses) {
		m.Of = len(scenarios[m.scenarioKey].Results)
		trends.Misses = append(trends.Misses, m)
	}
	trends.sort()
	return trends
}

func (s Scenario) withTotals() Scenario {
	var times []event.Millis
	calls, tokens := 0, 0
	for _, r := range s.Results {
		if r.Status == event.Passed {
			s.Passed++
		}
		if r.Flaky {
			s.Flaky++
		}
		times, calls, tokens = append(times, r.Took), calls+r.Calls, tokens+r.Tokens
	}
	slices.Sort(times)
	n := len(times)
	s.Took, s.Calls, s.Tokens = (times[(n-1)/2]+times[n/2])/2, float64(calls)/float64(n), float64(tokens)/float64(n)
	return s
}

func (t *Trends) sort() {
	reliability := func(s Scenario) float64 { return float64(s.Passed-s.Flaky) / float64(len(s.Results)) }
	slices.SortFunc(t.Scenarios, func(a, b Scenario) int {
		return cmp.Or(cmp.Compare(reliability(a), reliability(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Example, b.Example))
	})
	slices.SortFunc(t.Misses, func(a, b Miss) int {
		return cmp.Or(b.Times-a.Times, cmp.Compare(a.File, b.File), cmp.Compare(a.Example, b.Example),
			len(a.Place)-len(b.Place), cmp.Compare(a.Place, b.Place), cmp.Compare(a.Step, b.Step))
	})
}

var lineAndColumn = regexp.MustCompile(`:\d+:\d+$`)

// keepTopMisses sums the misses of a step that several scenarios share, and keeps the most frequent steps.
func (t *Trends) keepTopMisses() {
	steps := map[[2]string][]Miss{}
	for _, m := range t.Misses {
		key := [2]string{cmp.Or(lineAndColumn.ReplaceAllString(m.Place, ""), m.File), m.Step}
		steps[key] = append(steps[key], m)
	}
	t.Misses = []Miss{}
	for same := range maps.Values(steps) {
		total, reasons := same[0], map[string]int{same[0].Why: same[0].Times}
		for _, m := range same[1:] {
			total.scenarioKey, total.Scenarios = scenarioKey{}, len(same)
			total.Times, total.Of = total.Times+m.Times, total.Of+m.Of
			if reasons[m.Why] += m.Times; reasons[m.Why] > reasons[total.Why] {
				total.Why = m.Why
			}
		}
		t.Misses = append(t.Misses, total)
	}
	t.sort()
	t.Misses = t.Misses[:min(len(t.Misses), mostMisses)]
}
