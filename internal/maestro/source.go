package maestro

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"droidscene/internal/script"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"
)

// A source is one Maestro file, and what it has been converted to.
type source struct {
	path      string // absolute
	text      string
	documents []*yaml.Node
	header    *yaml.Node // a mapping, which may be empty
	commands  *yaml.Node // nil if the file has no list
	err       error
	unread    bool // not even its text could be read

	isTest, isSubflow bool
	name, target      string // of its flow, and of its file within the output folder

	converting bool
	content    []byte
	notes      []Note
	params     []param  // what it takes as a subflow
	results    []string // the names that it gives values
}

func readText(path string) (string, error) {
	text, err := script.ReadFile(path)
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

func readSource(path string) *source {
	s := &source{path: path, header: mapping()}
	s.text, s.err = readText(path)
	if s.unread = s.err != nil; !s.unread {
		s.err = s.parse()
	}
	return s
}

func (s *source) parse() error {
	for decoder := yaml.NewDecoder(strings.NewReader(s.text)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		s.documents = append(s.documents, document)
		for _, n := range document.Content {
			switch {
			case isNull(n):
			case n.Kind == yaml.MappingNode && len(s.header.Content) == 0 && s.commands == nil:
				s.header = n
			case n.Kind == yaml.SequenceNode && s.commands == nil:
				s.commands = n
			case n.Kind == yaml.SequenceNode:
				s.commands.Content = append(s.commands.Content, n.Content...)
				n.Content = nil
			default:
				return fmt.Errorf(`line %d: want settings such as "appId", then "---", then a list of commands`, n.Line)
			}
		}
	}
	if s.commands == nil {
		return errors.New(`it has no list of commands after a "---"`)
	}
	return nil
}

var flowHeader = regexp.MustCompile(`(?m)^["']?appId["']? *:`)

// isFlow tells a flow, even a broken one, from other YAML.
func (s *source) isFlow() bool {
	if s.err == nil {
		return len(s.header.Content) > 0 || len(s.documents) > 1 || strings.HasPrefix(s.text, "---")
	}
	return s.unread || flowHeader.MatchString(s.text) && !isConfig(s.path)
}

func isConfig(path string) bool { return stem(filepath.Base(path)) == "config" }

// beside resolves a path that the flow names.
func (s *source) beside(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(s.path), name)
}

// runs lists the files that the flow runs.
func (s *source) runs() (files []string) {
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		for key, value := range pairs(n) {
			if key.Value == "runFlow" || key.Value == "retry" {
				if file := get(value, "file"); file != nil {
					value = file
				}
				if value.Kind == yaml.ScalarNode && value.Value != "" {
					files = append(files, s.beside(value.Value))
				}
			}
		}
		for _, inner := range n.Content {
			visit(inner)
		}
	}
	for _, document := range s.documents {
		visit(document)
	}
	return files
}

// A workspace is a folder of flows, with the choices of its config.yaml.
type workspace struct {
	dir      string
	patterns []string
}

var configAdvice = map[string]string{
	"includeTags":    "give the tags to `droidscene run --tag`",
	"excludeTags":    "give the tags to `droidscene run --skip-tag`",
	"executionOrder": "list the files in order in a batch file, for `droidscene run --config`",
}

func (w *workspace) read(config *source) (notes []Note) {
	if len(config.documents) == 0 && strings.TrimSpace(config.text) != "" {
		return []Note{{File: shown(config.path), Text: fmt.Sprintf("skipped: %v", config.err)}}
	}
	for key, value := range pairs(config.header) {
		if key.Value == "flows" {
			w.patterns = texts(value)
			continue
		}
		text := fmt.Sprintf("%q is not carried over", key.Value)
		if advice := configAdvice[key.Value]; advice != "" {
			text += "; " + advice
		}
		notes = append(notes, Note{File: shown(config.path), Line: key.Line, Text: text})
	}
	return notes
}

// selects reports whether a flow is a test of its own, and not only a part of others.
func (w *workspace) selects(s *source) bool {
	if w.patterns == nil {
		return !s.isSubflow || filepath.Dir(s.path) == w.dir
	}
	matches := func(excluding bool) bool {
		return slices.ContainsFunc(w.patterns, func(pattern string) bool {
			pattern, excludes := strings.CutPrefix(pattern, "!")
			if strings.HasSuffix(pattern, "**") {
				pattern = strings.TrimSuffix(pattern, "**") + "**/*"
			}
			matched, _ := doublestar.Match(strings.TrimPrefix(pattern, "./"), relative(w.dir, s.path))
			return matched && excludes == excluding
		})
	}
	return matches(false) && !matches(true)
}
