package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// A Mode says what a run may do with its cache.
type Mode int

const (
	ReadWrite Mode = iota
	ReadOnly       // replay, but record nothing
	WriteOnly      // replay nothing, and record afresh
)

// A Cache holds the entries of one cache id during one run of a scenario. It is
// safe for concurrent use. A nil Cache is empty and records nothing.
type Cache struct {
	// Owner names the scenario, so that scenarios that share an id do not prune
	// each other's entries. It is optional; set it before the first Record.
	Owner string

	store Store // nil when nothing may be written
	id    string
	mode  Mode
	warn  func(string)

	mu       sync.Mutex
	loaded   map[string]bool     // by sum
	rewrite  bool                // even if nothing is learnt
	unread   map[string][]line   // by key
	entries  map[string][]*Entry // by key, once looked up
	origin   map[*Entry]line
	kept     []line          // used or recorded, in that order
	isKept   map[string]bool // by sum
	replaced map[string]bool // by sum
	groups   map[string]bool // those that this run speaks for
}

// Open reads the cache with this id. Trouble with the store or the cache is
// passed to warn, which may be nil, and leads to misses.
func Open(ctx context.Context, store Store, id string, mode Mode, warn func(string)) *Cache {
	c := &Cache{
		id: id, mode: mode, warn: warn,
		loaded: map[string]bool{}, unread: map[string][]line{}, entries: map[string][]*Entry{},
		origin: map[*Entry]line{}, isKept: map[string]bool{}, replaced: map[string]bool{}, groups: map[string]bool{},
	}
	if mode != ReadOnly {
		c.store = store
	}
	data, err := store.Load(ctx, Name(id))
	if err != nil {
		c.warnf("could not be read: %v", err)
		return c
	}
	read, err := decode(data)
	if err != nil {
		c.warnf("is left alone: %v", err)
		c.store = nil
	}
	c.rewrite = read.older || len(read.damaged) > 0
	if len(read.damaged) > 0 {
		c.warnf("is damaged at line %d (%d in all); those answers will be asked for again", read.damaged[0], len(read.damaged))
	}
	for _, l := range read.lines {
		if !c.loaded[l.Sum] {
			c.loaded[l.Sum] = true
			c.unread[l.Key] = append(c.unread[l.Key], l)
		}
	}
	return c
}

func (c *Cache) warnf(format string, args ...any) {
	if c.warn != nil {
		c.warn(fmt.Sprintf("the replay cache %q ", c.id) + fmt.Sprintf(format, args...))
	}
}

// Lookup returns what earlier runs stored under key, in the order in which they
// needed it. Each call gives the same pointers; the entries must not be changed.
func (c *Cache) Lookup(key string) []*Entry {
	if c == nil || c.mode == WriteOnly {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.unread[key] {
		e := new(Entry)
		if err := json.Unmarshal(l.Entry, e); err != nil {
			c.warnf("has a damaged entry, which will be asked for again: %v", err)
			continue
		}
		// Format 1 reused a verdict from the second run on.
		e.Agreed = e.Agreed || e.Value != nil && e.Frame.IsFormat1()
		c.entries[key] = append(c.entries[key], e)
		c.origin[e] = l
	}
	delete(c.unread, key)
	return slices.Clone(c.entries[key])
}

// Used notes that an entry from Lookup was replayed, which keeps it from being pruned.
func (c *Cache) Used(e *Entry) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if l, ok := c.origin[e]; ok {
		// Not l.Group: an entry borrowed from another owner says nothing about the rest of theirs.
		c.groups[c.groupOf(e)] = true
		c.keep(l)
	}
}

// Record adds a copy of the entry, as it is now, for Save to store. Lookup does not return it.
func (c *Cache) Record(key string, e *Entry) {
	if c == nil || c.store == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	encoded, err := json.Marshal(e)
	if err == nil && len(encoded) > MaxEntrySize {
		err = fmt.Errorf("it is over the limit of %d MB", MaxEntrySize>>20)
	}
	if err != nil {
		c.warnf("will not hold one answer: %v", err)
		return
	}
	l := line{Group: c.groupOf(e), Key: key, Entry: encoded}
	l.Sum = l.checksum()
	c.groups[l.Group] = true
	c.keep(l)
}

// Replace records an entry that has learnt something in place of old, which came from Lookup.
func (c *Cache) Replace(old, learnt *Entry) {
	if c == nil {
		return
	}
	c.mu.Lock()
	l, ok := c.origin[old]
	if ok {
		c.replaced[l.Sum] = true
	}
	c.mu.Unlock()
	if ok {
		c.Record(l.Key, learnt)
	}
}

func (c *Cache) groupOf(e *Entry) string { return Key(c.Owner, e.Scope, e.geometry())[:8] }

func (c *Cache) keep(l line) {
	if !c.isKept[l.Sum] {
		c.isKept[l.Sum] = true
		c.kept = append(c.kept, l)
	}
}

// Save stores what was recorded, and prunes the entries of this run's owner,
// scopes and geometries that it did not use. Call it only when the whole
// scenario has passed. What others saved in the meantime is kept.
func (c *Cache) Save(ctx context.Context) error { return c.save(ctx, true) }

// SavePartial is Save without pruning, for a passing run of only some tasks.
func (c *Cache) SavePartial(ctx context.Context) error { return c.save(ctx, false) }

func (c *Cache) save(ctx context.Context, prune bool) error {
	if c == nil || c.store == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	stale := func(l line) bool {
		return (c.replaced[l.Sum] || prune && c.loaded[l.Sum] && c.groups[l.Group]) && !c.isKept[l.Sum]
	}
	if !c.rewrite && !c.anyLoaded(stale) && !slices.ContainsFunc(c.kept, func(l line) bool { return !c.loaded[l.Sum] }) {
		return nil
	}
	err := c.store.Update(ctx, Name(c.id), func(old []byte) ([]byte, error) {
		read, err := decode(old)
		if err != nil {
			return nil, err
		}
		lines := slices.DeleteFunc(read.lines, stale)
		if !prune {
			return encode(slices.Concat(lines, c.kept))
		}
		// This run's order comes first, so a healed entry takes the place of the stale one.
		return encode(slices.Concat(c.kept, lines))
	})
	if err != nil {
		return fmt.Errorf("the replay cache %q was not saved: %w", c.id, err)
	}
	return nil
}

func (c *Cache) anyLoaded(test func(line) bool) bool {
	for _, l := range c.origin {
		if test(l) {
			return true
		}
	}
	for _, lines := range c.unread {
		if slices.ContainsFunc(lines, test) {
			return true
		}
	}
	return false
}
