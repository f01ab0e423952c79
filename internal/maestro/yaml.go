package maestro

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

// pairs goes through a mapping. Any other node has none.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// get returns nil for a key that is absent or has no value.
func get(n *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(n) {
		if key.Value == name && !isNull(value) {
			return value
		}
	}
	return nil
}

// items reads a list, or one value as a list.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func texts(n *yaml.Node) (all []string) {
	for _, item := range items(n) {
		all = append(all, item.Value)
	}
	return all
}

// plain is a number or flag, to be written without quotes.
type plain string

func node(value any) *yaml.Node {
	switch v := value.(type) {
	case *yaml.Node:
		return v
	case []*yaml.Node:
		return &yaml.Node{Kind: yaml.SequenceNode, Content: v}
	case []string:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, text := range v {
			list.Content = append(list.Content, node(text))
		}
		return list
	case string:
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: v}
		if strings.ContainsAny(v, "\n\r\t\u0085\u2028\u2029") {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}

func mapping(keysAndValues ...any) *yaml.Node {
	return add(&yaml.Node{Kind: yaml.MappingNode}, keysAndValues...)
}

// add appends to a mapping, and leaves out the keys whose value is empty.
func add(m *yaml.Node, keysAndValues ...any) *yaml.Node {
	for pair := range slices.Chunk(keysAndValues, 2) {
		if value := node(pair[1]); value != nil && (value.Kind == yaml.ScalarNode && pair[1] != plain("") || len(value.Content) > 0) {
			m.Content = append(m.Content, node(pair[0]), value)
		}
	}
	return m
}

// takeComments removes the comments from a tree: those before or beside its values, and those after them.
func takeComments(n *yaml.Node) (before, after []string) {
	before = append(before, n.HeadComment, n.LineComment)
	for _, inner := range n.Content {
		b, a := takeComments(inner)
		before, after = append(before, b...), append(after, a...)
	}
	after = append(after, n.FootComment)
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	return slices.DeleteFunc(before, isEmpty), slices.DeleteFunc(after, isEmpty)
}

func isEmpty(text string) bool { return text == "" }

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, isEmpty), "\n")
}

// comment makes one line of any text.
func comment(text string) string {
	return "# " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r >= 0x7f && r <= 0xa0 || r == '\u2028' || r == '\u2029' }), " ")
}

// The library keeps no blank lines, so a comment stands in for each.
const blankLine = "#\ue000"

var blankLines = regexp.MustCompile(`(?m)^ *` + blankLine + `$`)

func dump(n *yaml.Node) ([]byte, error) {
	text, err := yaml.Dump(n, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	return blankLines.ReplaceAll(text, nil), err
}

// withLostComments ends a file with any of the source's comment lines that the library has dropped, as it does in odd places.
func withLostComments(content []byte, source []string) []byte {
	kept := map[string]bool{}
	for line := range strings.Lines(string(content)) {
		for i, r := range line {
			if r == '#' && len(line)-i < longestComment {
				kept[strings.TrimSpace(line[i:])] = true
			}
		}
	}
	for _, line := range source {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") && len(line) < longestComment-1 && !kept[line] {
			content = append(content, comment(line[1:])+"\n"...)
		}
	}
	return content
}

const longestComment = 500
