package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Limits of what is stored, in bytes.
const (
	MaxCacheSize = 64 << 20
	MaxEntrySize = 1 << 20
)

const formatVersion = 2

var errTooLarge = fmt.Errorf("it is over the limit of %d MB; delete it, or give each scenario its own cache id", MaxCacheSize>>20)

// A header is a cache's first line.
type header struct {
	Version int `json:"droidscene-replay"`
}

// A line is one stored entry. The entry stays encoded until it is looked up.
type line struct {
	Group string          `json:"group"` // entries that are pruned together
	Key   string          `json:"key"`
	Sum   string          `json:"sum"` // detects damage, and names the line
	Entry json.RawMessage `json:"entry"`
}

func (l line) checksum() string { return Key(l.Group, l.Key, string(l.Entry))[:16] }

// contents are what a cache's bytes hold.
type contents struct {
	lines   []line
	damaged []int // the numbers of the lines that were skipped
	older   bool  // it is of an earlier format
}

// decode reads a cache. An error means that the cache is not ours to read or replace.
func decode(data []byte) (c contents, err error) {
	if len(data) > MaxCacheSize {
		return c, errTooLarge
	}
	number := 0
	for text := range bytes.Lines(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		number++
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var read struct {
			header
			line
		}
		err := json.Unmarshal(text, &read)
		switch {
		case read.Version > formatVersion:
			return c, fmt.Errorf("it has format %d, and this droidscene knows formats up to %d; upgrade to use it", read.Version, formatVersion)
		case err == nil && read.Version > 0:
			c.older = c.older || read.Version < formatVersion
		case err == nil && read.Sum == read.checksum():
			c.lines = append(c.lines, read.line)
		default:
			c.damaged = append(c.damaged, number)
		}
	}
	return c, nil
}

// encode writes a cache, with each line once. Sorting makes the bytes independent
// of which device finished first; lines with one group and key keep their order.
func encode(lines []line) ([]byte, error) {
	lines = slices.Clone(lines)
	slices.SortStableFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Key, b.Key))
	})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // an entry's bytes must stay those that were summed
	if err := encoder.Encode(header{formatVersion}); err != nil {
		return nil, err
	}
	written := map[string]bool{}
	for _, l := range lines {
		if written[l.Sum] {
			continue
		}
		written[l.Sum] = true
		if err := encoder.Encode(l); err != nil {
			return nil, err
		}
	}
	if out.Len() > MaxCacheSize {
		return nil, errTooLarge
	}
	return out.Bytes(), nil
}
