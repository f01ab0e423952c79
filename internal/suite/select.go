package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"droidscene/internal/script"
	"droidscene/internal/suggest"
)

// A Selection narrows a run down. The zero value keeps every scenario.
type Selection struct {
	// Tags keeps the scenarios with any of these tags, and SkipTags then drops
	// those with any of its own. Each value may be a list with commas.
	Tags, SkipTags []string
	// Shard is "I/N": the I-th of N parts, from 1.
	Shard string
	// LastFailed keeps the scenarios whose last result in RunDir was not a pass.
	LastFailed bool
	RunDir     string
}

// Select returns the chosen scenarios in the order given. Its error is a
// *UsageError. It may return none, for a spare shard or when nothing failed:
// a run of none passes.
func Select(scenarios []*script.Scenario, s Selection) ([]*script.Scenario, error) {
	chosen := slices.Clone(scenarios)
	// Shards are cut before past results are looked at, since those differ from machine to machine.
	for _, narrow := range []func([]*script.Scenario) ([]*script.Scenario, error){s.byTag, s.byShard, s.byLastResult} {
		var err error
		if chosen, err = narrow(chosen); err != nil {
			return nil, &UsageError{err}
		}
	}
	return chosen, nil
}

func (s Selection) byTag(scenarios []*script.Scenario) ([]*script.Scenario, error) {
	keep, skip := splitLists(s.Tags), splitLists(s.SkipTags)
	var known []string
	for _, sc := range scenarios {
		known = append(known, sc.Tags...)
	}
	for _, tag := range keep {
		if !overlap(known, []string{tag}) {
			return nil, fmt.Errorf("no scenario has the tag %q%s", tag, suggest.Hint(tag, known))
		}
	}
	scenarios = slices.DeleteFunc(scenarios, func(sc *script.Scenario) bool {
		return len(keep) > 0 && !overlap(sc.Tags, keep) || overlap(sc.Tags, skip)
	})
	if len(scenarios) == 0 && len(skip) > 0 {
		return nil, fmt.Errorf("no scenario is left once those tagged %s are skipped", strings.Join(skip, " or "))
	}
	return scenarios, nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return strings.EqualFold(x, y) })
	})
}

// byShard goes by each scenario's own path alone. So every machine agrees on the parts,
// and a scenario stays with its shard's cache when others are added or removed.
func (s Selection) byShard(scenarios []*script.Scenario) ([]*script.Scenario, error) {
	if s.Shard == "" {
		return scenarios, nil
	}
	before, after, _ := strings.Cut(s.Shard, "/")
	index, errIndex := strconv.Atoi(strings.TrimSpace(before))
	count, errCount := strconv.Atoi(strings.TrimSpace(after))
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return nil, fmt.Errorf("--shard %q is not I/N with I from 1 to N, such as 2/4", s.Shard)
	}
	return slices.DeleteFunc(scenarios, func(sc *script.Scenario) bool { return shardOf(scenarioKey(sc.Job), count) != index-1 }), nil
}

// shardOf is Lamping and Veach's jump consistent hash: one more shard moves only the scenarios that go to it.
// Users' caches depend on it, so it must never change.
func shardOf(key string, count int) (shard int) {
	sum := sha256.Sum256([]byte(key))
	state := binary.BigEndian.Uint64(sum[:])
	for next := 0.0; next < float64(count); {
		shard, state = int(next), state*2862933555777941757+1
		next = float64(shard+1) * (1 << 31 / float64(state>>33+1))
	}
	return shard
}

func (s Selection) byLastResult(scenarios []*script.Scenario) ([]*script.Scenario, error) {
	if !s.LastFailed || len(scenarios) == 0 {
		return scenarios, nil
	}
	h, err := readHistory(s.RunDir)
	if err != nil {
		return nil, err
	}
	anyKnown := false
	scenarios = slices.DeleteFunc(scenarios, func(sc *script.Scenario) bool {
		last, known := h.past[scenarioKey(sc.Job)]
		anyKnown = anyKnown || known
		return !known || last.Passed
	})
	if !anyKnown {
		return nil, fmt.Errorf("%s holds no earlier result of these scenarios, so their failures are not known; run them all first", h.path)
	}
	return scenarios, nil
}
