package maestro

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// helperFile holds flows for the commands that take several steps.
const helperFile = "maestro-helpers.yaml"

//go:embed helpers.yaml
var helperFlows []byte

// A converter converts one file.
type converter struct {
	*importer
	*source
	depth int // of the blocks and subflows being converted
	lines []string

	local     map[string]string // the "env" of the blocks around the command
	includes  []string
	comments  []string // for the next step
	line      int      // of the command being converted
	fault     error    // why that command cannot be converted
	inCommand bool
	leftOver  []string   // comments from the end of an inner block
	previous  *yaml.Node // the step before, in the same block
	randoms   map[string]int
	airplane  string // "true" or "false" if the steps just before have set it
}

// convert fills in a source's content, once.
func (im *importer) convert(s *source, depth int) {
	if s.content != nil {
		return
	}
	s.converting = true
	c := &converter{importer: im, source: s, depth: depth, lines: strings.Split(s.text, "\n"), randoms: map[string]int{}}
	var err error
	if s.err == nil {
		s.content, s.err = dump(c.file())
		s.content = withLostComments(s.content, c.lines)
	}
	if s.err != nil {
		why := fmt.Sprintf("the file cannot be read: %v", s.err)
		s.notes, s.params = []Note{{File: shown(s.path), Text: why, Unconverted: true}}, nil
		if s.content, err = dump(c.layOut(mapping(), []*yaml.Node{mapping("unconverted", strings.ToValidUTF8(shown(s.path)+": "+why, "?"))})); err != nil {
			s.content = []byte("tasks:\n  - flow:\n      - unconverted: the file cannot be read\n")
		}
	}
	s.converting = false
}

func (c *converter) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.source.notes = append(c.source.notes, Note{File: shown(c.path), Line: c.line, Text: text})
	c.remark("%s", text)
}

// remark explains in the new file something that changes no outcome.
func (c *converter) remark(format string, args ...any) {
	c.comments = append(c.comments, comment("import: "+fmt.Sprintf(format, args...)))
}

func (c *converter) file() *yaml.Node {
	top := mapping()
	top.HeadComment, c.documents[0].HeadComment = c.documents[0].HeadComment, ""
	before, after := c.takeHeaderComments()
	top.HeadComment = joinComments(slices.Concat([]string{top.HeadComment}, before, after)...)
	steps := c.settings()
	top.HeadComment, c.comments = joinComments(append([]string{top.HeadComment}, c.comments...)...), nil
	if c.isTest {
		add(top, "name", plainText(get(c.header, "name")), "tags", texts(get(c.header, "tags")))
	}

	start, end := get(c.header, "onFlowStart"), get(c.header, "onFlowComplete")
	setUp := c.block(items(start))
	for i, document := range c.documents {
		c.comments, document.HeadComment = append(c.comments, document.HeadComment), ""
		// The library gives the header a comment that stands alone after the "---".
		if i == 0 && len(c.documents) > 1 {
			c.comments, document.FootComment = append(c.comments, document.FootComment), ""
		}
	}
	steps = append(steps, c.block(c.commands.Content)...)
	if c.asFlow() && end != nil {
		c.line = end.Line
		c.note("onFlowComplete now ends this subflow, and so does not run after a failure; move it to the caller's \"after\" if it must")
	}
	tearDown := c.block(items(end))
	if c.asFlow() {
		steps, setUp, tearDown = slices.Concat(setUp, steps, tearDown), nil, nil
	}
	if len(steps) == 0 && !c.asFlow() {
		steps = []*yaml.Node{mapping("recordToReport", "this flow has nothing to do on Android")}
	}

	slices.Sort(c.includes)
	add(top, "include", listOf(slices.Compact(c.includes)))
	if !c.asFlow() {
		add(top, "env", c.declared())
	}
	if c.isTest {
		add(top, "agent", maestroOptions())
	}
	add(c.layOut(add(top, "before", setUp), steps), "after", tearDown)
	for _, document := range c.documents {
		before, after := takeComments(document)
		c.comments = slices.Concat(c.comments, before, after)
	}
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{top}, FootComment: strings.ReplaceAll(joinComments(c.comments...), blankLine+"\n", "")}
}

// maestroOptions make steps wait, choose and type as Maestro's do.
func maestroOptions() *yaml.Node {
	return mapping("viewTimeout", "17s", "firstMatch", true, "autoDismissKeyboard", false)
}

// takeHeaderComments leaves those of the hooks for their commands.
func (c *converter) takeHeaderComments() (before, after []string) {
	before, c.header.HeadComment = []string{c.header.HeadComment}, ""
	for key, value := range pairs(c.header) {
		parts := []*yaml.Node{key, value}
		if strings.HasPrefix(key.Value, "onFlow") || key.Value == "env" {
			parts = parts[:1]
		}
		b, a := takeComments(&yaml.Node{Content: parts})
		before, after = append(before, b...), append(after, a...)
	}
	return before, after
}

// asFlow reports whether the file's steps become a named flow.
func (c *converter) asFlow() bool { return c.isSubflow || !c.isTest }

// layOut adds the steps to a file: as a task, as a flow, or as a flow and a task that runs it.
func (c *converter) layOut(top *yaml.Node, steps []*yaml.Node) *yaml.Node {
	if c.asFlow() {
		flow := node(steps)
		if params := c.declared(); len(params.Content) > 0 {
			flow = mapping("params", params)
			flow.Content = append(flow.Content, node("flow"), node(steps))
		}
		add(top, "flows", &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{node(c.name), flow}})
		steps = []*yaml.Node{mapping("runFlow", escape(c.name))}
	}
	if c.isTest {
		add(top, "tasks", []*yaml.Node{mapping("name", cmp.Or(plainText(get(c.header, "name")), node(escape(path.Base(c.name)))), "flow", steps)})
	}
	return top
}

// settings reads the header, and returns a step for each part of it that cannot be converted.
func (c *converter) settings() (steps []*yaml.Node) {
	for key, value := range pairs(c.header) {
		switch c.line = key.Line; key.Value {
		case "appId", "name", "onFlowStart", "onFlowComplete":
		case "tags":
			if !c.isTest {
				c.remark("a subflow has no tags; they were %s", strings.Join(texts(value), ", "))
			}
		case "env":
			for name, written := range pairs(value) {
				if c.line = name.Line; !c.declare(name, written) {
					steps = append(steps, c.unconverted(mapping("env", mapping(name, written))))
				}
			}
		case "url":
			c.fail("this flow is for a web browser")
			steps = append(steps, c.unconverted(mapping(key, value)))
		default:
			written, _ := dump(mapping(key, value))
			c.note("this setting is not carried over: %.200s", strings.Join(strings.Fields(string(written)), " "))
		}
	}
	return steps
}

// include makes the flows of another file available.
func (c *converter) include(target string) {
	c.includes = append(c.includes, escape(relative(path.Dir(c.target), target)))
}

// helper is a step that runs one of the helper flows.
func (c *converter) helper(name string, arguments ...any) *yaml.Node {
	c.helpers[name] = true
	c.include(helperFile)
	with := mapping(arguments...)
	with.Style = yaml.FlowStyle
	return mapping("runFlow", name, "with", with)
}

func plainText(n *yaml.Node) *yaml.Node {
	if n == nil || n.Value == "" {
		return nil
	}
	return node(escape(n.Value))
}

func listOf(texts []string) (list []*yaml.Node) {
	for _, text := range texts {
		list = append(list, node(text))
	}
	return list
}
