package loop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// memory is the agent's side of the replay cache.
type memory struct {
	book  *replay.Cache
	scope string // the models and the kind of phone, whose entries alone a run uses and prunes
	used  map[*replay.Entry]bool
}

// keyOf names the entries of a call on screens like f. It is "" if the call is
// not to be cached. A typed value is left out: it has no bearing on where a field is.
func (a *Agent) keyOf(call action.Call, f *screen.Frame) string {
	if a.memory.book == nil || call.Has("cacheable") && !call.Flag("cacheable") {
		return ""
	}
	parts := []string{a.memory.scope, call.Name(), a.contextFor(call)}
	if f != nil {
		parts = append(parts, fmt.Sprint(f.Size, f.Density, f.Lossy))
	}
	for _, p := range call.Def.Params {
		value := call.Args[p.Name]
		if prompt, ok := value.(action.Prompt); ok {
			value = withImageHashes(prompt)
		}
		if value != nil && (call.Name() != action.Input || p.Name != "value") && !slices.Contains(unkeyed, p.Name) {
			encoded, _ := json.Marshal(value)
			parts = append(parts, p.Name, string(encoded))
		}
	}
	return replay.Key(parts...)
}

// unkeyed lists the parameters that cannot change an answer.
var unkeyed = []string{"cacheable", "popups", "errorMessage", "timeout", "checkIntervalMs"}

// withImageHashes names each reference file by its content, which is what the model sees.
func withImageHashes(prompt action.Prompt) action.Prompt {
	prompt.Images = slices.Clone(prompt.Images)
	for i, img := range prompt.Images {
		if data, err := os.ReadFile(img.URL); err == nil {
			prompt.Images[i].URL = fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	return prompt
}

// entries returns what is stored under key, those not yet used in this run first.
func (m *memory) entries(key string) (all []*replay.Entry, unused int) {
	if key == "" {
		return nil, 0
	}
	var used []*replay.Entry
	for _, entry := range m.book.Lookup(key) {
		if m.used[entry] {
			used = append(used, entry)
		} else {
			all = append(all, entry)
		}
	}
	return append(all, used...), len(all)
}

func (m *memory) knows(key string) bool {
	_, unused := m.entries(key)
	return unused > 0
}

// use keeps an entry for the next run.
func (m *memory) use(entry *replay.Entry) {
	m.book.Used(entry)
	m.spend(entry)
}

// spend notes that this run no longer waits for an entry's screen.
func (m *memory) spend(entry *replay.Entry) {
	if m.used == nil {
		m.used = map[*replay.Entry]bool{}
	}
	m.used[entry] = true
}

func (m *memory) record(key string, entry *replay.Entry) {
	if key != "" {
		entry.Scope = m.scope
		m.book.Record(key, entry)
	}
}

// A recollection is something remembered, with the test of whether it holds on a frame.
type recollection struct {
	frame match.Fingerprint
	wait  time.Duration // how long after the previous action its frame came
	// follow, if set, tries a frame that is not the remembered one. Its error says why not.
	follow func(*screen.Frame) error
}

var (
	errCacheOff    = errors.New("replay is off")
	errNotRecorded = errors.New("not recorded yet")
	errOtherFrame  = errors.New("the screen differs from the recorded one")
	errOverdue     = errors.New("the last action did not change the screen as it did when recorded")
)

func missReason(key string, entries int) error {
	switch {
	case key == "":
		return errCacheOff
	case entries == 0:
		return errNotRecorded
	}
	return errOtherFrame
}

// recall returns the index of the first recollection that holds on the present
// scene, or else the reason for the miss. The first unused of them have not been
// needed yet in this run.
func (r *run) recall(ctx context.Context, known []recollection, unused int) (found int, miss, err error) {
	for {
		s, err := r.eye.lookLit(ctx)
		if err != nil {
			return 0, nil, err
		}
		if r.eye.pending() && r.eye.overdue {
			return 0, errOverdue, nil
		}
		found, miss = slices.IndexFunc(known, func(k recollection) bool { return r.eye.shows(k.frame) }), nil
		awaited := unused > 0 && (found < 0 || found >= unused)
		if found < 0 {
			found, miss = followAny(known, s.frame)
		}
		var wait time.Duration
		if r.eye.untracked {
			wait = r.options.Patience.Hold
		}
		if awaited {
			wait = max(wait, r.patienceFor(known[0], s, miss == nil))
		}
		if !s.last.Before(r.eye.acted.Add(wait)) || !r.waitEnds.IsZero() && s.last.After(r.waitEnds) {
			return found, miss, nil
		}
		if _, err := r.eye.see(ctx, r.eye.paceSince(r.eye.acted), nil); err != nil && !errors.Is(err, adb.ErrSecure) {
			return 0, nil, err
		}
	}
}

// patienceFor is how long after the last action scene s is passed over for an
// expected screen. A replay outruns the app, so that gets the time that it took before, and some more.
func (r *run) patienceFor(expected recollection, s *scene, usable bool) time.Duration {
	// A wait's own result may differ each time, in an order number say, and may not last.
	if !r.waitEnds.IsZero() && s.first.After(r.began) && r.eye.delay(s) >= expected.wait*3/4 {
		return 0
	}
	if usable && !r.eye.untracked {
		return expected.wait
	}
	return expected.wait + max(expected.wait/2, r.options.Patience.Hold)
}

func followAny(known []recollection, f *screen.Frame) (int, error) {
	var miss error
	for i, k := range known[:min(len(known), maxFollowed)] {
		check := k.follow
		if check == nil {
			check = k.frame.Check
		}
		err := check(f)
		if err == nil {
			return i, nil
		}
		miss = cmp.Or(miss, err)
	}
	return 0, cmp.Or(miss, errOtherFrame)
}

// maxFollowed keeps a step that is repeated hundreds of times from trying every one of its patches.
const maxFollowed = 8

// recallEntry looks a call up. On a miss it returns nil, and the step's record says why.
func (r *run) recallEntry(ctx context.Context, key string, read func(*replay.Entry) recollection) (*replay.Entry, error) {
	entries, unused := r.memory.entries(key)
	miss := missReason(key, len(entries))
	if len(entries) > 0 {
		known := make([]recollection, len(entries))
		for i, entry := range entries {
			known[i] = read(entry)
		}
		found, why, err := r.recall(ctx, known, unused)
		if err != nil {
			return nil, err
		}
		if miss = why; miss == nil {
			r.memory.spend(entries[found])
			return entries[found], nil
		}
	}
	r.miss(miss.Error())
	return nil, nil
}
