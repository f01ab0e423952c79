package suite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/script"
)

func scenario(file string, tags ...string) *script.Scenario {
	return &script.Scenario{Job: event.Job{File: file}, Tags: tags}
}

func selected(t *testing.T, scenarios []*script.Scenario, s Selection) (files []string) {
	t.Helper()
	chosen, err := Select(scenarios, s)
	require.NoError(t, err)
	for _, sc := range chosen {
		files = append(files, sc.Job.File)
	}
	return files
}

func TestShardsAreCompleteAndTheSameInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var scenarios []*script.Scenario
		for range random.IntN(30) {
			scenarios = append(scenarios, scenario(fmt.Sprintf("%d.yaml", random.IntN(40))))
		}
		shuffled := slices.Clone(scenarios)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		count := 1 + random.IntN(8)
		var union []string
		for i := range count {
			s := Selection{Shard: fmt.Sprintf("%d/%d", i+1, count)}
			part := selected(t, scenarios, s)
			require.ElementsMatch(t, part, selected(t, shuffled, s))
			require.Subset(t, selected(t, append(shuffled, scenario("added.yaml")), s), part)
			union = append(union, part...)
		}
		require.ElementsMatch(t, selected(t, scenarios, Selection{}), union)
	}
}

func TestShardsAreNearlyEvenAndMoveLittle(t *testing.T) {
	sizes := make([]int, 4)
	for i := range 1000 {
		key := fmt.Sprintf("flows/%d.yaml", i)
		sizes[shardOf(key, 4)]++
		assert.Contains(t, []int{shardOf(key, 4), 4}, shardOf(key, 5))
	}
	assert.Equal(t, []int{261, 246, 234, 259}, sizes, "a change here moves users' scenarios away from their caches")
}

func TestEachRowOfExamplesHasItsOwnLastResult(t *testing.T) {
	dir, ada, bob := t.TempDir(), scenario("a"), scenario("a")
	ada.Job.Example, bob.Job.Example = "ada", "bob"
	h, _ := readHistory(dir)
	h.note(event.Result{Job: ada.Job, Status: event.Passed, Attempts: make([]event.Attempt, 1)}, false)
	h.note(event.Result{Job: bob.Job, Status: event.Failed}, false)
	require.NoError(t, h.save())
	chosen, err := Select([]*script.Scenario{ada, bob}, Selection{LastFailed: true, RunDir: dir})
	require.NoError(t, err)
	assert.Equal(t, []*script.Scenario{bob}, chosen)
}

func TestTheKindsThatAScenarioPassedOnAddUp(t *testing.T) {
	dir, job := t.TempDir(), event.Job{File: "a"}
	for model, status := range map[string]event.Status{"Pixel": event.Passed, "Tab": event.Passed, "Old": event.Failed} {
		h, _ := readHistory(dir)
		h.note(event.Result{Job: job, Status: status, Attempts: []event.Attempt{{Device: event.Device{Model: model, API: 34}}}}, true)
		require.NoError(t, h.save())
	}
	h, _ := readHistory(dir)
	assert.Equal(t, []string{"Pixel, API 34", "Tab, API 34"}, h.cachedFor(job, map[string]bool{"Pixel, API 34": true, "Tab, API 34": true, "Old, API 34": true}))
}

func FuzzShard(f *testing.F) {
	for _, seed := range []string{"1/2", "0/0", "9223372036854775807/9223372036854775807", "-1/-1", "/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, shard string) {
		chosen, err := Select([]*script.Scenario{scenario("a"), scenario("b")}, Selection{Shard: shard})
		if err != nil {
			assert.Equal(t, ExitUsage, ExitStatus(event.Summary{}, err))
		}
		assert.NotContains(t, chosen, (*script.Scenario)(nil))
	})
}

func TestTags(t *testing.T) {
	scenarios := []*script.Scenario{scenario("c", "smoke"), scenario("b", "Smoke", "slow"), scenario("a", "pay"), scenario("d")}
	assert.Equal(t, []string{"c", "b", "a"}, selected(t, scenarios, Selection{Tags: []string{"smoke, pay"}}))
	assert.Equal(t, []string{"c"}, selected(t, scenarios, Selection{Tags: []string{"SMOKE"}, SkipTags: []string{"slow"}}))
	assert.Equal(t, []string{"a", "d"}, selected(t, scenarios, Selection{SkipTags: []string{"smoke", "unused"}}))
}

func TestASelectionThatCannotBeMeantIsRefused(t *testing.T) {
	for want, s := range map[string]Selection{
		`no scenario has the tag "smok"; did you mean "smoke"?`: {Tags: []string{"smok"}},
		"no scenario is left": {SkipTags: []string{"smoke"}},
		`"0/2" is not I/N`:    {Shard: "0/2"},
		`"3/2" is not I/N`:    {Shard: "3/2"},
		`"2" is not I/N`:      {Shard: "2"},
		"run them all first":  {LastFailed: true, RunDir: t.TempDir()},
	} {
		_, err := Select([]*script.Scenario{scenario("a", "smoke")}, s)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, ExitUsage, ExitStatus(event.Summary{}, err))
	}
}

func remember(t *testing.T, dir, file string, statuses ...event.Status) {
	h, _ := readHistory(dir)
	for _, status := range statuses {
		h.note(event.Result{Job: event.Job{File: file}, Status: status, Attempts: []event.Attempt{{Cost: event.Cost{Total: event.Millis(time.Second)}}}}, true)
	}
	assert.NoError(t, h.save())
}

func TestLastFailed(t *testing.T) {
	dir := t.TempDir()
	absolute, err := filepath.Abs("failed")
	require.NoError(t, err)
	var runs sync.WaitGroup
	for file, statuses := range map[string][]event.Status{
		"passed": {event.Passed}, absolute: {event.Failed}, "./errored": {event.Errored}, "skipped": {event.Skipped},
		"mended": {event.Failed}, "broke": {event.Passed}, "one-device": {event.Failed, event.Passed},
	} {
		runs.Go(func() { remember(t, dir, file, statuses...) })
	}
	runs.Wait()
	remember(t, dir, "mended", event.Passed)
	remember(t, dir, "broke", event.Failed)

	var scenarios []*script.Scenario
	for _, file := range []string{"passed", "failed", "errored", "skipped", "mended", "broke", "one-device", "new"} {
		scenarios = append(scenarios, scenario(file))
	}
	assert.Equal(t, []string{"failed", "errored", "skipped", "broke", "one-device"}, selected(t, scenarios, Selection{LastFailed: true, RunDir: dir}))
	h, err := readHistory(dir)
	require.NoError(t, err)
	assert.Equal(t, time.Second, h.expected(event.Job{File: "broke"}), "a failure keeps the time of the last pass")
}

func TestADamagedHistoryIsReplacedAndANewerOneKept(t *testing.T) {
	const newer = `{"version": 2, "scenarios": []}`
	for _, text := range []string{`{"version": 1, "scen`, newer} {
		dir := t.TempDir()
		path := filepath.Join(dir, historyName)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Select([]*script.Scenario{scenario("a")}, Selection{LastFailed: true, RunDir: dir})
		require.ErrorContains(t, err, path)

		h, _ := readHistory(dir)
		h.note(event.Result{Job: event.Job{File: "a"}, Status: event.Failed}, true)
		err = h.save()
		after, _ := os.ReadFile(path)
		if text == newer {
			assert.ErrorContains(t, err, "later release")
			assert.Equal(t, newer, string(after))
		} else {
			assert.JSONEq(t, `{"version": 1, "scenarios": {"a": {"passed": false}}}`, string(after))
		}
	}
}
