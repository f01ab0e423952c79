package fleet

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

func TestChaosLosesAndDoublesNoResult(t *testing.T) {
	t.Parallel()
	const total = 200
	random := rand.New(rand.NewPCG(6, 200))
	names := Numbered(total)
	files, fails, unplugs, once := make([]string, total), map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, name := range names {
		fails[name], unplugs[name], once[name] = random.IntN(10) == 0, random.IntN(15) == 0, random.IntN(5) == 0
		if files[i] = name; once[name] {
			files[i] += noRestart
		}
	}

	h := newNATS(t, shortLease)
	racks := []*Rack{NewRack(t, Phones("a", "b")...), NewRack(t, Phones("a", "c")...), NewRack(t, Phones("d", "e")...)}
	runs := func(name string) int { return racks[0].Count(name) + racks[1].Count(name) + racks[2].Count(name) }
	var kills []func()
	for i, rack := range racks {
		rack.OnMark(func(p *sim.Phone, name string) (fault sim.Fault) {
			if unplugs[name] && runs(name) == 1 {
				p.Unplug() // and back only when the attempt has given it up
			} else if fails[name] {
				fault.Exit = 1
			}
			fault.Delay = 20 * time.Millisecond
			return fault
		})
		kills = append(kills, h.process([]string{"north", "south", "west"}[i], rack, nil))
	}
	tr := h.submit(suite.Plan{Scenarios: Marks(t, files...)})

	replugged := 0
	reach := func(results int) {
		Await(t, "progress", func() bool {
			ended := Bodies[event.AttemptEnded](&tr.Record)
			for ; replugged < len(ended); replugged++ {
				if a := ended[replugged].Attempt; suite.LostDevice(a) {
					for _, p := range racks[map[string]int{"north": 0, "south": 1, "west": 2}[a.Device.Host]].Phones {
						if p.Serial() == a.Device.Serial {
							p.Replug()
						}
					}
				}
			}
			return len(Bodies[event.JobEnded](&tr.Record)) >= results
		})
	}
	restart := func() {
		h.stop()
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		h.start()
	}
	reach(20 + random.IntN(30))
	restart()
	reach(70 + random.IntN(30))
	kills[random.IntN(3)]()
	reach(120 + random.IntN(30))
	restart()
	reach(total)

	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitFailed, exit)
	require.Len(t, results, total)
	restarted := 0
	for i, result := range results {
		name, last := names[i], result.Attempts[len(result.Attempts)-1]
		require.Equal(t, name, result.Job.Name)
		for _, a := range result.Attempts[:len(result.Attempts)-1] {
			restarted++
			assert.True(t, suite.LostDevice(a), "%s ran again for no reason", name)
		}
		assert.LessOrEqual(t, runs(name), len(result.Attempts), "%s ran without being counted", name)
		if once[name] {
			assert.LessOrEqual(t, runs(name), 1, name)
			if suite.LostDevice(last) {
				assert.Equal(t, event.Errored, result.Status, name)
				continue
			}
		}
		assert.Positive(t, runs(name), name)
		assert.Equal(t, map[bool]event.Status{true: event.Failed, false: event.Passed}[fails[name]], result.Status, name)
	}
	assert.Positive(t, restarted)
	assert.Empty(t, h.streams())
}
