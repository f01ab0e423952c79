package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"droidscene/action"
	"droidscene/internal/match"
	"droidscene/screen"
)

// A folder is a folder with one cache, and the warnings about it.
type folder struct {
	t        *testing.T
	path     string
	warnings []string
}

func newFolder(t *testing.T) *folder {
	t.Parallel()
	return &folder{t: t, path: filepath.Join(t.TempDir(), "cache")}
}

func (s *folder) open(mode Mode) *Cache {
	return Open(s.t.Context(), Dir(s.path), "shop", mode, func(w string) { s.warnings = append(s.warnings, w) })
}

func (s *folder) file() string { return filepath.Join(s.path, "shop.replay.jsonl") }

func (s *folder) read() string {
	data, err := os.ReadFile(s.file())
	require.NoError(s.t, err)
	return string(data)
}

func (s *folder) write(text string) {
	require.NoError(s.t, os.MkdirAll(s.path, 0o777))
	require.NoError(s.t, os.WriteFile(s.file(), []byte(text), 0o666))
}

// pass runs a scenario that needs these answers to the question "k".
func (s *folder) pass(thoughts ...string) {
	require.NoError(s.t, need(s.open(ReadWrite), thoughts...).Save(s.t.Context()))
}

func need(b *Cache, thoughts ...string) *Cache {
next:
	for _, thought := range thoughts {
		for _, e := range b.Lookup("k") {
			if e.Thought == thought {
				b.Used(e)
				continue next
			}
		}
		b.Record("k", answer(thought))
	}
	return b
}

func answer(thought string) *Entry {
	return &Entry{Frame: blank(9, screen.Info{}), Thought: thought}
}

func blank(side int, info screen.Info) match.Fingerprint {
	return match.FingerprintOf(screen.FromImage(image.NewGray(image.Rect(0, 0, side, side)), info))
}

func (s *folder) thoughts() (all []string) {
	for _, e := range s.open(ReadOnly).Lookup("k") {
		all = append(all, e.Thought)
	}
	return all
}

func TestHealingKeepsOrderAndPrunes(t *testing.T) {
	s := newFolder(t)
	s.pass("c", "a", "b", "a")
	assert.Equal(t, []string{"c", "a", "b"}, s.thoughts())
	s.pass("c", "healed", "b")
	assert.Equal(t, []string{"c", "healed", "b"}, s.thoughts())
	s.pass("b")
	assert.Equal(t, []string{"b"}, s.thoughts())
	assert.Empty(t, s.warnings)
}

func TestAnEntryComesBackWhole(t *testing.T) {
	s := newFolder(t)
	f, box := recordedFrame(t, "recorded"), image.Rect(192, 316, 252, 352)
	areas, frame := match.Areas{image.Rect(1, 2, 3, 4)}, match.FingerprintOf(f)
	args := map[string]any{"n": 1.5, "id": json.Number("12345678901234567891"), "list": []any{2.0, json.Number("0.12345678901234567891")}}
	want := Entry{Scope: "m", Frame: frame, Anchors: action.Anchors{Given: true, Boxes: areas}, Live: areas, Agreed: true,
		Value: json.RawMessage(`{"a":[1,"é"]}`), Thought: "<b>\n\u2028&", Wait: time.Second,
		Moves: []Move{{Name: "aiTap", Args: args, Log: "l", Memory: "m", Frame: frame, Live: areas, Pace: time.Second, Changed: true, AfterLive: areas,
			Targets: map[string]match.Target{"locate": match.TargetOf(f, action.Spot{Box: box, Evidence: action.ByLabel})}}}}
	c := s.open(ReadWrite)
	c.Record("k", &want)
	assert.Empty(t, c.Lookup("k"))
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, 2, strings.Count(s.read(), "280x600@160"), "a target shares its move's frame")

	c = s.open(ReadWrite)
	got := c.Lookup("k")
	require.Len(t, got, 1)
	assert.Same(t, got[0], c.Lookup("k")[0])
	found, err := got[0].Moves[0].Targets["locate"].Find(f, nil)
	require.NoError(t, err)
	assert.Equal(t, box, found)
	got[0].Moves[0].Targets, want.Moves[0].Targets = nil, nil
	assert.Equal(t, want, *got[0])
}

func TestAnEntryThatLearntSomethingTakesTheOldOnesPlace(t *testing.T) {
	s := newFolder(t)
	for _, save := range []func(*Cache, context.Context) error{(*Cache).Save, (*Cache).SavePartial} {
		s.write("")
		s.pass("a", "b")
		c := need(s.open(ReadWrite), "a")
		c.Replace(c.Lookup("k")[1], answer("learnt"))
		require.NoError(t, save(c, t.Context()))
		assert.Equal(t, []string{"a", "learnt"}, s.thoughts())
	}
}

func TestStorable(t *testing.T) {
	t.Parallel()
	for evidence, want := range map[action.Evidence][2]error{
		action.ByApp:       {nil, nil},
		action.ByLabel:     {errNoEvidence, nil},
		action.ByPosition:  {errNoEvidence, nil},
		"":                 {errNoEvidence, nil},
		action.ByClock:     {errClock, errClock},
		action.ByStatusBar: {errStatusBar, errStatusBar},
	} {
		assert.Equal(t, want, [2]error{StorableAnswer(evidence), StorableTarget(evidence)}, evidence)
	}
}

type unwritable struct{ Store }

func (unwritable) Update(context.Context, string, func([]byte) ([]byte, error)) error {
	return os.ErrPermission
}

func TestARunThatLearnsNothingWritesNothing(t *testing.T) {
	s := newFolder(t)
	require.NoError(t, s.open(ReadWrite).Save(t.Context()))
	assert.NoDirExists(t, s.path)

	s.pass("a", "b")
	open := func() *Cache { return Open(t.Context(), unwritable{Dir(s.path)}, "shop", ReadWrite, nil) }
	assert.NoError(t, need(open(), "a", "b").Save(t.Context()))
	assert.ErrorIs(t, need(open(), "a", "c").Save(t.Context()), os.ErrPermission)
}

func TestBytesDoNotDependOnWhoSavedFirst(t *testing.T) {
	s := newFolder(t)
	save := func(scopes ...string) string {
		s.write("")
		for _, scope := range scopes {
			b := s.open(ReadWrite)
			b.Record("k"+scope, &Entry{Scope: scope})
			require.NoError(t, b.Save(t.Context()))
		}
		return s.read()
	}
	assert.Equal(t, save("a", "b", "c"), save("c", "a", "b"))
}

func TestPruningSparesOthers(t *testing.T) {
	s := newFolder(t)
	for thought, differ := range map[string]func(*Cache, *Entry){
		"model":    func(_ *Cache, e *Entry) { e.Scope = "other" },
		"size":     func(_ *Cache, e *Entry) { e.Frame = blank(10, screen.Info{}) },
		"jpeg":     func(_ *Cache, e *Entry) { e.Frame = blank(9, screen.Info{Lossy: true}) },
		"scenario": func(b *Cache, _ *Entry) { b.Owner = "other.yaml" },
	} {
		b, e := s.open(ReadWrite), answer(thought)
		differ(b, e)
		b.Record("k", e)
		require.NoError(t, b.Save(t.Context()))
	}
	s.pass("stale")
	s.pass("fresh")
	assert.ElementsMatch(t, []string{"model", "size", "jpeg", "scenario", "fresh"}, s.thoughts())
}

func TestAPartialSavePrunesNothing(t *testing.T) {
	s := newFolder(t)
	s.pass("a", "b")
	require.NoError(t, need(s.open(ReadWrite), "b", "c").SavePartial(t.Context()))
	assert.Equal(t, []string{"a", "b", "c"}, s.thoughts())
}

func TestOverlappingRunsKeepEachOthersWork(t *testing.T) {
	s := newFolder(t)
	s.pass("old")
	slow := need(s.open(ReadWrite), "old", "slow")
	s.pass("quick")
	require.NoError(t, slow.Save(t.Context()))
	assert.Equal(t, []string{"old", "slow", "quick"}, s.thoughts())
}

func TestModes(t *testing.T) {
	s := newFolder(t)
	s.pass("a")
	require.NoError(t, need(s.open(ReadOnly), "b").Save(t.Context()))
	assert.Equal(t, []string{"a"}, s.thoughts())

	b := s.open(WriteOnly)
	assert.Empty(t, b.Lookup("k"))
	require.NoError(t, need(b, "c").Save(t.Context()))
	assert.Equal(t, []string{"c"}, s.thoughts())

	var off *Cache
	assert.NoError(t, need(off, "d").Save(t.Context()))
}

func TestDamageSpoilsOnlyItsLine(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"still JSON": func(text string) string { return strings.Replace(text, `"second"`, `"secont"`, 1) },
		"not JSON":   func(text string) string { return strings.Replace(text, `"second"}}`, "\x00\xff", 1) },
		"nested":     func(text string) string { return strings.Replace(text, `"second"`, strings.Repeat("[", 100_000), 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newFolder(t)
			s.pass("first", "second", "third")
			whole := s.read()
			s.write(damage(whole))
			assert.Equal(t, []string{"first", "third"}, s.thoughts())
			assert.Equal(t, []string{`the replay cache "shop" is damaged at line 3 (1 in all); those answers will be asked for again`}, s.warnings)
			s.pass("first", "second", "third")
			assert.Equal(t, whole, s.read())
		})
	}
}

func TestFilesAsGitLeavesThem(t *testing.T) {
	s := newFolder(t)
	s.pass("a", "b")
	clean := s.read()
	windows := "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n")
	s.write(windows)
	s.pass("a", "b")
	assert.Equal(t, windows, s.read())

	s.write(clean + clean) // merge=union
	assert.Equal(t, []string{"a", "b"}, s.thoughts())
	assert.Empty(t, s.warnings)

	s.write("<<<<<<< HEAD\n" + clean + "=======\n>>>>>>> other\n")
	s.pass("a", "b")
	assert.Equal(t, clean, s.read())
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	s := newFolder(t)
	early := need(s.open(ReadWrite), "a")
	const newer = `{"droidscene-replay":3,"key":[]}` + "\nanything\n"
	s.write(newer)
	s.pass("a")
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0], "it has format 3")
	assert.ErrorContains(t, early.Save(t.Context()), "it has format 3")
	assert.Equal(t, newer, s.read())
}

func TestLimits(t *testing.T) {
	s := newFolder(t)
	s.pass("small", strings.Repeat("x", MaxEntrySize))
	assert.Equal(t, []string{"small"}, s.thoughts())
	require.NoError(t, os.Truncate(s.file(), MaxCacheSize+1))
	s.pass("small")
	require.Len(t, s.warnings, 2)
	assert.Contains(t, s.warnings[0], "over the limit of 1 MB")
	assert.Contains(t, s.warnings[1], "over the limit of 64 MB")
}

func TestAnUnreadableCacheIsAWarning(t *testing.T) {
	s := newFolder(t)
	require.NoError(t, os.MkdirAll(s.file(), 0o777))
	assert.Empty(t, s.thoughts())
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0], "could not be read")
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	s := newFolder(t)
	s.pass("a")
	lock := flock.New(filepath.Join(s.path, ".lock"))
	require.NoError(t, lock.Lock())
	defer lock.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, need(s.open(ReadWrite), "b").Save(ctx), context.DeadlineExceeded)
	assert.Equal(t, []string{"a"}, s.thoughts())
}

// The test runs itself as each of several writers.
func TestManyProcessesAndGoroutines(t *testing.T) {
	const variable, processes, goroutines = "REPLAY_TEST_FOLDER", 3, 6
	s := newFolder(t)
	var writers errgroup.Group
	if path := os.Getenv(variable); path != "" {
		for i := range goroutines {
			writers.Go(func() error {
				b := Open(t.Context(), Dir(path), "shop", ReadWrite, func(w string) { t.Error(w) })
				b.Record("k", &Entry{Scope: fmt.Sprint(os.Getpid(), " ", i)})
				return b.Save(t.Context())
			})
		}
		require.NoError(t, writers.Wait())
		return
	}
	for range processes {
		writers.Go(func() error {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), variable+"="+s.path)
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, out)
			}
			return nil
		})
	}
	require.NoError(t, writers.Wait())
	assert.Len(t, s.thoughts(), processes*goroutines)
	files, err := os.ReadDir(s.path)
	require.NoError(t, err)
	assert.Len(t, files, 2, "the cache and the lock")
}

func TestNames(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "log-in_2", Name("log-in_2"))
	long := strings.Repeat("x", 300)
	seen := map[string]bool{}
	for _, id := range []string{"a", "A", "a/b", `a\b`, "a.b", "a-b", "../a", "", ".", "con", "NUL", "com1", "登录", "注册", "a:b*", long, long + "y"} {
		name := Name(id)
		assert.Regexp(t, `^[a-z0-9_-]{1,100}$`, name)
		assert.NotRegexp(t, windowsName, name)
		assert.False(t, seen[name], id)
		seen[name] = true
	}
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	t.Parallel()
	assert.NotEqual(t, Key("ab", "c"), Key("a", "bc"))
	assert.NotEqual(t, Key("a"), Key("a", ""))
}

func FuzzDecode(f *testing.F) {
	seed, err := os.ReadFile("testdata/format1/shop.replay.jsonl")
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := decode(data)
		if err != nil {
			return
		}
		encoded, err := encode(read.lines)
		require.NoError(t, err)
		read, err = decode(encoded)
		require.NoError(t, err)
		assert.Empty(t, read.damaged)
		again, _ := encode(read.lines)
		assert.True(t, bytes.Equal(encoded, again))
	})
}
