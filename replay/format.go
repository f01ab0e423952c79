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

const formatVersion = 1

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

// decode reads a cache. It skips damaged lines and returns their numbers. An
// error means that the cache is not ours to read or replace.
func decode(data []byte) (lines []line, damaged []int, err error) {
	if len(data) > MaxCacheSize {
		return nil, nil, errTooLarge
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
			return nil, nil, fmt.Errorf("it has format %d, and this droidscene knows only format %d; upgrade to use it", read.Version, formatVersion)
		case err == nil && read.Version == formatVersion:
		case err == nil && read.Sum == read.checksum():
			lines = append(lines, read.line)
		default:
			damaged = append(damaged, number)
		}
	}
	return lines, damaged, nil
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
