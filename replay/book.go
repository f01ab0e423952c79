package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// A Mode says what a run may do with its book.
type Mode int

const (
	ReadWrite Mode = iota
	ReadOnly       // replay, but record nothing
	WriteOnly      // replay nothing, and record afresh
)

// A Book holds the entries of one cache id during one run of a scenario. It is
// safe for concurrent use. A nil Book is empty and records nothing.
type Book struct {
	// Owner names the scenario, so that scenarios that share an id do not prune
	// each other's entries. It is optional; set it before the first Record.
	Owner string

	store Store // nil when nothing may be written
	id    string
	mode  Mode
	warn  func(string)

	mu      sync.Mutex
	loaded  map[string]bool // by sum
	damaged bool
	unread  map[string][]line   // by key
	entries map[string][]*Entry // by key, once looked up
	origin  map[*Entry]line
	kept    []line          // used or recorded, in that order
	isKept  map[string]bool // by sum
	groups  map[string]bool // those that this run speaks for
}

// Open reads the book with this id. Trouble with the store or the book is
// passed to warn, which may be nil, and leads to misses.
func Open(ctx context.Context, store Store, id string, mode Mode, warn func(string)) *Book {
	b := &Book{
		id: id, mode: mode, warn: warn,
		loaded: map[string]bool{}, unread: map[string][]line{}, entries: map[string][]*Entry{},
		origin: map[*Entry]line{}, isKept: map[string]bool{}, groups: map[string]bool{},
	}
	if mode != ReadOnly {
		b.store = store
	}
	data, err := store.Load(ctx, Name(id))
	if err != nil {
		b.warnf("could not be read: %v", err)
		return b
	}
	lines, damaged, err := decode(data)
	if err != nil {
		b.warnf("is left alone: %v", err)
		b.store = nil
	}
	if b.damaged = len(damaged) > 0; b.damaged {
		b.warnf("is damaged at line %d (%d in all); those answers will be asked for again", damaged[0], len(damaged))
	}
	for _, l := range lines {
		if !b.loaded[l.Sum] {
			b.loaded[l.Sum] = true
			b.unread[l.Key] = append(b.unread[l.Key], l)
		}
	}
	return b
}

func (b *Book) warnf(format string, args ...any) {
	if b.warn != nil {
		b.warn(fmt.Sprintf("the replay cache %q ", b.id) + fmt.Sprintf(format, args...))
	}
}

// Lookup returns what earlier runs stored under key, in the order in which they
// needed it. Each call gives the same pointers; the entries must not be changed.
func (b *Book) Lookup(key string) []*Entry {
	if b == nil || b.mode == WriteOnly {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.unread[key] {
		e := new(Entry)
		if err := json.Unmarshal(l.Entry, e); err != nil {
			b.warnf("has a damaged entry, which will be asked for again: %v", err)
			continue
		}
		b.entries[key] = append(b.entries[key], e)
		b.origin[e] = l
	}
	delete(b.unread, key)
	return slices.Clone(b.entries[key])
}

// Used notes that an entry from Lookup was replayed, which keeps it from being pruned.
func (b *Book) Used(e *Entry) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if l, ok := b.origin[e]; ok {
		// Not l.Group: an entry borrowed from another owner says nothing about the rest of theirs.
		b.groups[b.groupOf(e)] = true
		b.keep(l)
	}
}

// Record adds a copy of the entry, as it is now, for Save to store. Lookup does not return it.
func (b *Book) Record(key string, e *Entry) {
	if b == nil || b.store == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	encoded, err := json.Marshal(e)
	if err == nil && len(encoded) > MaxEntrySize {
		err = fmt.Errorf("it is over the limit of %d MB", MaxEntrySize>>20)
	}
	if err != nil {
		b.warnf("will not hold one answer: %v", err)
		return
	}
	l := line{Group: b.groupOf(e), Key: key, Entry: encoded}
	l.Sum = l.checksum()
	b.groups[l.Group] = true
	b.keep(l)
}

func (b *Book) groupOf(e *Entry) string { return Key(b.Owner, e.Scope, e.geometry())[:8] }

func (b *Book) keep(l line) {
	if !b.isKept[l.Sum] {
		b.isKept[l.Sum] = true
		b.kept = append(b.kept, l)
	}
}

// Save stores what was recorded, and prunes the entries of this run's owner,
// scopes and geometries that it did not use. Call it only when the whole
// scenario has passed. What others saved in the meantime is kept.
func (b *Book) Save(ctx context.Context) error { return b.save(ctx, true) }

// SavePartial is Save without pruning, for a passing run of only some tasks.
func (b *Book) SavePartial(ctx context.Context) error { return b.save(ctx, false) }

func (b *Book) save(ctx context.Context, prune bool) error {
	if b == nil || b.store == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	stale := func(l line) bool { return prune && b.loaded[l.Sum] && b.groups[l.Group] && !b.isKept[l.Sum] }
	if !b.damaged && !b.anyLoaded(stale) && !slices.ContainsFunc(b.kept, func(l line) bool { return !b.loaded[l.Sum] }) {
		return nil
	}
	err := b.store.Update(ctx, Name(b.id), func(old []byte) ([]byte, error) {
		lines, _, err := decode(old)
		if err != nil {
			return nil, err
		}
		if !prune {
			return encode(slices.Concat(lines, b.kept))
		}
		// This run's order comes first, so a healed entry takes the place of the stale one.
		return encode(slices.Concat(b.kept, slices.DeleteFunc(lines, stale)))
	})
	if err != nil {
		return fmt.Errorf("the replay cache %q was not saved: %w", b.id, err)
	}
	return nil
}

func (b *Book) anyLoaded(test func(line) bool) bool {
	for _, l := range b.origin {
		if test(l) {
			return true
		}
	}
	for _, lines := range b.unread {
		if slices.ContainsFunc(lines, test) {
			return true
		}
	}
	return false
}
