package replay

import (
	"encoding/json"
	"maps"
	"slices"
)

// Mode says what the run may do with the cache.
func (c *Cache) Mode() Mode { return c.mode }

// Scopes lists those of the stored entries, for a run that has no model to name its own.
func (c *Cache) Scopes() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	scopes := map[string]bool{}
	for entry := range c.origin {
		scopes[entry.Scope] = true
	}
	for _, lines := range c.unread {
		for _, l := range lines {
			var entry struct{ Scope string }
			if json.Unmarshal(l.Entry, &entry) == nil {
				scopes[entry.Scope] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(scopes))
}
