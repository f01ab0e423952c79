package script

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"droidscene/event"
	"droidscene/internal/clip"
)

// Limits on a file, far above real use.
const (
	largestFile = 4 << 20
	deepest     = 100
	// largestScenario bounds a scenario once its aliases and flows are written out. A
	// value counts as 1, and 1 more for each bytesPerValue of its text.
	largestScenario = 500_000
	largestExamples = 10 * largestScenario // for all the rows of its examples together
	bytesPerValue   = 64
	sourceLines     = 12 // of a step, that its Place keeps
	longestSource   = 4096
)

// A node is a YAML value with its aliases followed. A scalar keeps its text as written.
type node struct {
	kind   yaml.Kind // 0 for null
	text   string
	isBool bool
	items  []*node
	pairs  []pair
	place  event.Place

	valueCount, depth int
	raw               *yaml.Node
	lines             []string // of its file
}

type pair struct{ key, value *node }

func (n *node) isNull() bool    { return n == nil || n.kind == 0 }
func (n *node) isScalar() bool  { return n != nil && n.kind == yaml.ScalarNode }
func (n *node) isList() bool    { return n != nil && n.kind == yaml.SequenceNode }
func (n *node) isMapping() bool { return n != nil && n.kind == yaml.MappingNode }
func (n *node) isBlank() bool   { return n.isNull() || n.isScalar() && n.text == "" }

func scalar(text string, place event.Place) *node {
	return &node{kind: yaml.ScalarNode, text: text, place: place}
}

func mappingOf(key, value *node) *node {
	return &node{kind: yaml.MappingNode, pairs: []pair{{key, value}}, place: key.place, valueCount: 1 + value.valueCount}
}

// find returns the zero pair if the key is absent.
func (n *node) find(key string) pair {
	if i := slices.IndexFunc(n.pairs, func(p pair) bool { return p.key.text == key }); i >= 0 {
		return n.pairs[i]
	}
	return pair{}
}

func (n *node) get(key string) *node { return n.find(key).value }

// source is the node's place, with its lines as written.
func (n *node) source() event.Place {
	place := n.place
	switch {
	case n.raw == nil || place.Line > len(n.lines):
	case n.raw.Style&yaml.FlowStyle != 0 || n.isScalar():
		// Its line may hold other things too, such as a key or a PIN.
		written, _ := yaml.Dump(n.raw)
		place.Source = strings.TrimSpace(unmask.Replace(string(written)))
	default:
		lines := n.lines[place.Line-1 : min(len(n.lines), place.Line-1+sourceLines)]
		if end := slices.IndexFunc(lines[1:], func(line string) bool {
			indent := len(line) - len(strings.TrimLeft(line, " "))
			return indent < place.Column-1 && indent < len(line)
		}); end >= 0 {
			lines = lines[:1+end]
		}
		place.Source = strings.TrimRight(strings.Join(lines, "\n"), " \n")
	}
	place.Source = clip.Bytes(place.Source, longestSource)
	return place
}

// The braces of ${NAME} would end a value in {a: ${NAME}}, so two noncharacters stand in for them while YAML is parsed.
var (
	maskable = regexp.MustCompile(`\$\{([\p{L}\p{N}_.$ -]+(?::-[^{}\n]*)?)\}`)
	unmask   = strings.NewReplacer("\ufdd0", "{", "\ufdd1", "}")
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// ReadFile reads a text file as people save it, and refuses one that is too large.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if len(data) > largestFile {
		return "", fmt.Errorf("it is larger than %d MiB; split it", largestFile>>20)
	}
	return string(data), err
}

// parse reads one YAML document. After a problem, the node may be nil.
func parse(name, text string) (*node, Problems) {
	text = lineEnds.Replace(text)
	c := converter{name: name, lines: strings.Split(text, "\n"), anchored: map[*yaml.Node]*node{}}
	root := &node{place: event.Place{File: name, Line: 1, Column: 1}}
	decoder := yaml.NewDecoder(strings.NewReader(maskable.ReplaceAllString(text, "$$\ufdd0${1}\ufdd1")))
	for !c.stopped {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, c.problems
		} else if err != nil {
			return nil, Problems{syntaxProblem(name, c.lines, err)}
		}
		for _, raw := range document.Content {
			if n := c.convert(raw, 0); root.isNull() && !n.isNull() {
				root = n
			} else if !n.isNull() {
				c.problems.add(n.place, `a second YAML document begins here; remove the "---", or move it to a file of its own`)
			}
		}
	}
	return nil, c.problems
}

type converter struct {
	name     string
	lines    []string
	anchored map[*yaml.Node]*node // nil while the node is being converted
	problems Problems
	stopped  bool
}

func (c *converter) stop(place event.Place, format string, args ...any) *node {
	if !c.stopped {
		c.problems.add(place, format, args...)
	}
	c.stopped = true
	return &node{}
}

func (c *converter) convert(raw *yaml.Node, level int) *node {
	n := &node{kind: raw.Kind, place: event.Place{File: c.name, Line: raw.Line, Column: raw.Column}, raw: raw, lines: c.lines}
	if raw.Kind == yaml.AliasNode {
		if target := c.anchored[raw.Alias]; target != nil {
			return target
		}
		return c.stop(n.place, "the alias *%s is inside what it names; use runFlow or repeat instead", raw.Value)
	}
	if raw.Kind == yaml.ScalarNode {
		n.text, n.isBool = unmask.Replace(raw.Value), raw.ShortTag() == "!!bool"
		if raw.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(raw.ShortTag(), "!!") {
			c.problems.add(n.place, `YAML reads a value that begins with "!" as a tag; put it in quotes`)
		}
		if raw.ShortTag() == "!!null" {
			n.kind = 0
		}
	}
	n.valueCount = 1 + len(n.text)/bytesPerValue
	for _, content := range raw.Content {
		if c.stopped || level > deepest {
			n.depth = level
			break
		}
		item := c.convert(content, level+1)
		n.items, n.valueCount, n.depth = append(n.items, item), n.valueCount+item.valueCount, max(n.depth, item.depth+1)
		if n.valueCount > largestScenario {
			return c.stop(n.place, "this holds more than %d values once its aliases are written out; split it", largestScenario)
		}
	}
	if n.depth > deepest {
		return c.stop(n.place, "this is nested more than %d deep; flatten it", deepest)
	}
	if n.isMapping() && !c.stopped {
		n.pairs, n.items = c.pairUp(n.items), nil
	}
	if raw.Anchor != "" {
		c.anchored[raw] = n
	}
	return n
}

func (c *converter) pairUp(items []*node) []pair {
	var pairs []pair
	seen := map[string]*node{}
	for two := range slices.Chunk(items, 2) {
		key := two[0]
		if first := seen[key.text]; key.isList() || key.isMapping() {
			c.problems.add(key.place, "a key must be plain text; put a value that begins with { or [ in quotes")
		} else if first != nil {
			c.problems.add(key.place, `%.60q is already given on line %d; remove one, or begin a new list item with "- "`, key.text, first.place.Line)
		} else {
			seen[key.text] = key
			pairs = append(pairs, pair{key, two[1]})
		}
	}
	return pairs
}
